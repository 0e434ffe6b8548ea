/* Uses gclife-trace.h, and prints what it finds. usage: tracers SCENE */
#define GC_THREADS
#include <dlfcn.h>
#include <errno.h>
#include <gc.h>
#include <gclife-trace.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

static _Thread_local volatile long sink;

static __attribute__((noinline)) int twice(int number)
{
	sink++;
	return 2 * number;
}

static void *run_twice(void *times)
{
	for (long i = 0; i < (long)times; i++)
		twice((int)i);
	return NULL;
}

static void in_thread(long times)
{
	pthread_t thread;
	pthread_create(&thread, NULL, run_twice, (char *)NULL + times);
	pthread_join(thread, NULL);
}

static void print_sum(void *label, const struct gclife_reading *reading)
{
	if (!reading->thread)
		printf("%s %d/%d\n", (char *)label, (int)reading->counted, (int)reading->timed);
}

static void breakpoints(void)
{
	printf("%ld %ld %ld %ld\n", gclife_set(GCLIFE_COUNT | GCLIFE_TIME, "tracers:tw?ce/1"),
	       gclife_set(GCLIFE_COUNT, "twice/2"), gclife_set(GCLIFE_COUNT, "a:b:c"),
	       gclife_set(GCLIFE_TRACE, "twice to nobody"));
	in_thread(10);
	twice(1);
	gclife_read("twice", print_sum, "set");
	gclife_pause(GCLIFE_COUNT, "twice");
	twice(1);
	gclife_read("twice", print_sum, "paused");
	gclife_restart(GCLIFE_COUNT, "twice");
	twice(1);
	gclife_read("twice", print_sum, "restarted");
	gclife_clear(GCLIFE_TIME, "twice");
	twice(1);
	gclife_read("twice", print_sum, "cleared");
}

static enum gclife_answer answer = GCLIFE_ANSWER_TRACE;
static int collections;

static enum gclife_answer enabled(void *data, enum gclife_point point, uint32_t thread)
{
	(void)data, (void)point, (void)thread;
	return answer;
}

static void on_call(void *name, const struct gclife_call *call)
{
	printf("%s %s %s %d [%s]\n", (char *)name,
	       call->event.point == GCLIFE_ON_CALL ? "call" : "return", call->function->name,
	       call->value_count ? (int)call->values->as.integer : -1, call->event.tag);
	twice(0);
	errno = EDOM;
}

static void on_thread(void *name, const struct gclife_thread *thread)
{
	printf("%s %s\n", (char *)name, thread->event.point == GCLIFE_ON_SPAWN ? "spawn" : "exit");
}

static void on_message(void *name, const struct gclife_message *message)
{
	printf("%s %s %s %d.%d [%s]\n", (char *)name,
	       message->event.point == GCLIFE_ON_TOKEN ? "token"
	       : message->received                     ? "receive"
	                                               : "send",
	       message->channel, (int)message->token.label, (int)message->token.serial,
	       message->event.tag);
}

static void on_collection(void *name, const struct gclife_collection *collection)
{
	collections += name && collection->heap_size;
}

static void on_probe(void *name, const struct gclife_fired *fired)
{
	printf("%s probe %s\n", (char *)name, fired->text ? fired->text : fired->probe->strings[1]);
}

static const struct gclife_tracer mine = {sizeof mine,   "mine",     0,         "mine",
                                          enabled,       on_call,    on_thread, on_message,
                                          on_collection, on_message, on_probe};
static const struct gclife_tracer watcher = {.struct_size = sizeof watcher,
                                             .name = "watcher",
                                             .named_only = 1,
                                             .data = "watcher",
                                             .call = on_call};

static void tracers(void)
{
	struct gclife_envelope envelope;
	printf("listening %d\n", gclife_listening());
	gclife_add_tracer(&mine);
	gclife_add_tracer(&watcher);
	printf("listening %d\n", gclife_listening());
	gclife_set(GCLIFE_TRACE, "twice if number > 1 with arguments,return");
	gclife_set(GCLIFE_META, "twice if number == 3 to watcher");
	in_thread(3);
	gclife_trace_thread(0, 0);
	errno = 0;
	twice(3);
	printf("errno %d\n", errno);
	gclife_put_tag("job", NULL);
	gclife_put_token(9);
	gclife_send(&envelope, "queue");
	gclife_put_tag("", NULL);
	gclife_receive(&envelope, "queue");
	gclife_printf("%d%%", 50);
	GC_gcollect();
	answer = GCLIFE_ANSWER_DISCARD;
	gclife_print("discarded");
	answer = GCLIFE_ANSWER_TRACE;
	gclife_probe(1, .strings = {"", "taken"});
	answer = GCLIFE_ANSWER_REMOVE;
	gclife_print("removed");
	answer = GCLIFE_ANSWER_TRACE;
	gclife_print("gone");
	printf("collections %d, listening %d\n", collections, gclife_listening());
}

static void tags(void)
{
	struct gclife_tag_state outer, inner;
	struct gclife_envelope hidden, spread;
	gclife_put_tag("outer \"é\"", NULL);
	sink += GC_MALLOC(10) != NULL;
	gclife_put_tag("inner", &outer);
	sink += GC_MALLOC(200) != NULL;
	gclife_spread_tag(0, &inner);
	gclife_send(&hidden, "queue");
	gclife_restore_tag(&inner);
	gclife_send(&spread, "queue");
	gclife_restore_tag(&outer);
	sink += GC_MALLOC(10) != NULL;
	gclife_probe(7, .integers = {1, -2, 3, 4}, .strings = {"a", NULL, "c", "d"});
	gclife_printf("%2000d", 1);
	gclife_print("%s stays");
	printf("%s\n", gclife_tag());
	gclife_receive(&hidden, "queue");
	printf("%s\n", gclife_tag());
	gclife_receive(&spread, "queue");
	printf("%s\n", gclife_tag());
	gclife_receive(&hidden, "queue");
	sink += GC_MALLOC(3000) != NULL;
}

static void on_debug(const struct gclife_call *call)
{
	printf("stopped in %s with %d\n", call->function->name, (int)call->values->as.integer);
}

static void debug(void)
{
	gclife_on_debug(on_debug);
	gclife_set(GCLIFE_DEBUG, "twice if arg1 == 7");
	in_thread(10);
}

static atomic_long open_calls, calls_seen, finished;

static void balance(void *data, const struct gclife_call *call)
{
	(void)data;
	open_calls += call->event.point == GCLIFE_ON_CALL ? 1 : -1;
	calls_seen++;
}

static void *run_and_finish(void *times)
{
	run_twice(times);
	finished++;
	return NULL;
}

/* The count must not notice that the other kinds come and go. */
static void changes(void)
{
	static const struct gclife_tracer scales = {.struct_size = sizeof scales, .call = balance};
	pthread_t threads[4];
	gclife_add_tracer(&scales);
	gclife_set(GCLIFE_COUNT | GCLIFE_TRACE, "twice");
	twice(0);
	for (int i = 0; i < 4; i++)
		pthread_create(&threads[i], NULL, run_and_finish, (char *)NULL + 500000);
	for (unsigned round = 0; finished < 4; round++) {
		gclife_set(GCLIFE_TIME | GCLIFE_TRACE, round % 2 ? "twice if number > 9" : "tw*");
		gclife_clear(round % 3 ? GCLIFE_TIME | GCLIFE_TRACE : GCLIFE_TIME, "twice");
	}
	for (int i = 0; i < 4; i++)
		pthread_join(threads[i], NULL);
	gclife_clear(GCLIFE_TIME, "twice");
	gclife_read("twice", print_sum, "counted");
	printf("open %ld, seen %d\n", (long)open_calls, calls_seen > 0);
}

static void module(void)
{
	gclife_set(GCLIFE_TRACE, "twice");
	void *library = dlopen("./module.so", RTLD_NOW);
	twice(1);
	dlclose(library);
	twice(2);
}

int main(int count, char **arguments)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} scenes[] = {{"breakpoints", breakpoints},
	              {"tracers", tracers},
	              {"tags", tags},
	              {"debug", debug},
	              {"changes", changes},
	              {"module", module}};
	GC_INIT();
	for (size_t i = 0; count > 1 && i < sizeof scenes / sizeof *scenes; i++)
		if (strcmp(arguments[1], scenes[i].name) == 0)
			scenes[i].run();
}
