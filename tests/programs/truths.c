/* Scenes in which a count is easy to get wrong. Its argument names one, and each says its answer.
 */
#define _GNU_SOURCE 1
#define GC_THREADS
#include <gc.h>
#include <gc/gc_disclaim.h>
#include <gc/gc_mark.h>
#include <gc/gc_typed.h>
#include <setjmp.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#include <wordexp.h>

struct item {
	struct item *next, *other;
	long is_wanted;
};

static void *volatile sink;
static char *self;

static void do_nothing(void *object, void *unused)
{
	(void)object, (void)unused;
}

/* Seeded graphs of 300 items. It prints how many libgc itself keeps, by long links. */
static void graph(void)
{
	enum { ITEMS = 300 };
	static __typeof__(GC_register_finalizer) *const orders[] = {
	        GC_register_finalizer, GC_register_finalizer_ignore_self,
	        GC_register_finalizer_no_order, GC_register_finalizer_unreachable};
	void **links = calloc(ITEMS, sizeof *links);
	unsigned seed = (unsigned)strtoul(getenv("SEED") ?: "1", NULL, 10);
	GC_disable();
	for (int i = 0; i < ITEMS; i++) {
		links[i] = GC_NEW(struct item);
		GC_register_long_link(&links[i], links[i]);
		if (rand_r(&seed) % 3 == 0)
			orders[rand_r(&seed) % 4](links[i], do_nothing, NULL, NULL, NULL);
	}
	for (int i = 0; i < ITEMS; i++) {
		struct item *item = links[i];
		const int near = i / 10 * 10;
		item->next = rand_r(&seed) % 4 ? links[near + rand_r(&seed) % 10] : NULL;
		item->other = rand_r(&seed) % 8 ? NULL : links[rand_r(&seed) % ITEMS];
	}
	GC_enable();
	sink = links;
}

static void count_kept(void)
{
	int kept = 0;
	for (int i = 0; getenv("SETTLE") && i < 100; i++)
		GC_gcollect();
	for (int i = 0; i < 300; i++)
		kept += ((void **)sink)[i] != NULL;
	printf("%d\n", kept);
}

/* 100 items point to themselves by a word that libgc does not follow, so all die. */
static void untraced_pointer(void)
{
	const GC_word bitmap = 1;
	const GC_descr only_next = GC_make_descriptor(&bitmap, 2);
	for (int i = 0; i < 100; i++) {
		struct item *item = GC_malloc_explicitly_typed(sizeof(struct item), only_next);
		item->other = item;
		GC_register_finalizer(item, do_nothing, NULL, NULL, NULL);
	}
}

/* 100 items point to themselves, and are kept. A snapshot leaves libgc to clear the weak links. */
static void own_pointer(void)
{
	void **links = calloc(100, sizeof *links);
	for (int i = 0; i < 100; i++) {
		struct item *item = links[i] = GC_NEW(struct item);
		item->other = item;
		GC_REGISTER_FINALIZER(item, do_nothing, NULL, NULL, NULL);
		GC_GENERAL_REGISTER_DISAPPEARING_LINK(&links[i], item);
	}
	sink = links;
}

static int has_ended, released;

static int keep_if_wanted(void *object)
{
	if (has_ended)
		_exit(1);
	const struct item *item = object;
	released += item->other && !item->is_wanted;
	return (int)item->is_wanted;
}

static void make_disclaimed(int count, size_t size, int every)
{
	static int kind;
	if (!kind) {
		kind = (int)GC_new_kind(GC_new_free_list(), GC_DS_LENGTH, 1, 1);
		GC_register_disclaim_proc(kind, keep_if_wanted, 0);
	}
	for (int i = 0; i < count; i++)
		*(struct item *)GC_generic_malloc(size, kind) =
		        (struct item){NULL, (void *)self, every && i % every == 0};
}

/* Of 1,000 small and 100 large ones that nothing holds, the procedure keeps every fourth. */
static void disclaim_some(void)
{
	make_disclaimed(1000, sizeof(struct item), 4);
	make_disclaimed(100, 5000, 4);
}

/* It lets all 200,000 go, mostly in sweeps that come long after the collection. */
static void disclaim_none(void)
{
	static void *volatile some[1000];
	for (int i = 0; i < 200000; i++) {
		make_disclaimed(1, sizeof(struct item), 0);
		some[i % 1000] = GC_MALLOC_ATOMIC(16);
	}
	memset((void *)some, 0, sizeof some);
}

/* It is never asked, so what it would keep is not known. */
static void disclaim_unasked(void)
{
	GC_disable();
	make_disclaimed(100, sizeof(struct item), 1);
}

static int never_stop(void)
{
	return 0;
}

/* It prints how many the procedure has let go. */
static void sweep_twice(void)
{
	GC_try_to_collect(never_stop);
	GC_try_to_collect(never_stop);
	printf("%d\n", released);
}

static jmp_buf way_out;

static void *jump(size_t size)
{
	longjmp(way_out, size > 0);
}

static void *leave(size_t size)
{
	exit(size == 0);
}

static void *substitute(size_t size)
{
	return size ? GC_NEW(struct item) : NULL;
}

/* 1,001 are born, and one is freed. With `substitute`, one more is born for each of two failures.
 */
static void lack_memory(void)
{
	const char *handler = getenv("HANDLER") ?: "leave";
	GC_set_max_heap_size(16 << 20);
	GC_set_oom_fn(*handler == 'j' ? jump : *handler == 's' ? substitute : leave);
	for (int i = 0; i < 1000; i++)
		sink = GC_NEW(struct item);
	sink = GC_NEW(struct item);
	if (*handler == 'l')
		GC_FREE(sink);
	if (*handler != 'j' || !setjmp(way_out))
		sink = *handler == 'l' ? GC_MALLOC(1 << 30) : GC_REALLOC(sink, 1 << 30);
	if (*handler == 'j')
		GC_FREE(sink);
	if (!setjmp(way_out))
		sink = GC_MALLOC(1 << 30);
	sink = NULL;
}

static void child(void)
{
	for (int i = 0; i < 1000; i++)
		sink = GC_NEW(struct item);
	for (char **entry = environ; *entry; entry++)
		if (strstr(*entry, "GCLIFE") || strstr(*entry, "LD_PRELOAD") ||
		    strstr(*entry, "ASAN"))
			puts(*entry);
}

static void *start_shells(void *command)
{
	for (int i = 0; i < 5; i++)
		if (system(command) != 0) /* NOLINT(cert-env33-c) */
			abort();
	return NULL;
}

/* 13 children make 1,000 each, after the environment was cleared. It prints what is left of that.
 */
static void shells(void)
{
	char *command, *words;
	wordexp_t expanded;
	pthread_t threads[2];
	pid_t pid;
	if (asprintf(&command, "'%s' child", self) < 0 ||
	    asprintf(&words, "${SET=here} $(%s)", command) < 0)
		abort();
	clearenv();
	for (int i = 0; i < 2; i++)
		pthread_create(&threads[i], NULL, start_shells, command);
	for (int i = 0; i < 2; i++)
		pthread_join(threads[i], NULL);
	/* NOLINTNEXTLINE(cert-env33-c) */
	if (pclose(popen(command, "w")) || wordexp(words, &expanded, 0) ||
	    posix_spawn(&pid, self, NULL, NULL, (char *[]){self, "child", NULL},
	                (char *[]){"ASAN_OPTIONS=a=1", NULL}))
		abort();
	waitpid(pid, NULL, 0);
	for (char **entry = environ; *entry; entry++)
		puts(*entry);
}

static void count_cleared(void)
{
	int cleared = 0;
	GC_gcollect();
	for (int i = 0; i < 100; i++)
		cleared += !((void **)sink)[i];
	puts(cleared > 95 ? "cleared" : "kept");
}

/* The first part is on a thread of its own, so that no stack keeps what it made. */
static const struct scene {
	const char *name;
	void (*first)(void), (*then)(void);
} scenes[] = {
        {"graph", graph, count_kept},
        {"untraced_pointer", untraced_pointer, NULL},
        {"own_pointer", own_pointer, count_cleared},
        {"disclaim_some", disclaim_some, sweep_twice},
        {"disclaim_none", disclaim_none, NULL},
        {"disclaim_unasked", disclaim_unasked, NULL},
        {"lack_memory", NULL, lack_memory},
        {"child", NULL, child},
        {"shells", NULL, shells},
};

static void *run_first(void *scene)
{
	((const struct scene *)scene)->first();
	return NULL;
}

int main(int argc, char **argv)
{
	const struct scene *scene = scenes;
	pthread_t thread;
	self = argv[0];
	GC_INIT();
	GC_set_warn_proc(GC_ignore_warn_proc);
	while (strcmp(scene->name, argv[argc - 1]) != 0)
		scene++;
	if (scene->first && pthread_create(&thread, NULL, run_first, (void *)scene) == 0)
		pthread_join(thread, NULL);
	if (scene->then)
		scene->then();
	has_ended = 1;
}
