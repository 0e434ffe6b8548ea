/*
 * What servers do with their process, their threads and their descriptors, one habit for each
 * argument. It makes 300 objects before, and keeps 10 of them.
 */
#define _GNU_SOURCE 1
#define GC_THREADS
#include <errno.h>
#include <fcntl.h>
#include <gc.h>
#include <gc/gc_mark.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MANY = 50000, THREADS = 20, DESCRIPTORS = 1000, STRANGER = 54321 };

struct before {
	long number;
};

struct after {
	long number;
};

struct farewell {
	long number;
};

void *kept[10], *volatile sink;
static char *program;
static pthread_key_t key;

static void make(int count)
{
	while (count--)
		sink = GC_NEW(struct after);
}

static void go_on(void)
{
	make(MANY);
}

static void daemonise(void)
{
	if (daemon(0, 0) == 0 && !isatty(STDIN_FILENO) && getsid(0) == getpid())
		go_on();
}

static void fork_twice(void)
{
	if (fork() != 0 || setsid() < 0 || fork() != 0)
		_exit(0);
	closefrom(0);
	go_on();
}

static void *idle(void *unused)
{
	return unused;
}

/* Once there has been a thread, libgc holds its lock over a fork. */
static void fork_as_stranger(void)
{
	pthread_t thread;
	pthread_create(&thread, NULL, idle, NULL);
	pthread_join(thread, NULL);
	if (setuid(STRANGER) == 0 && fork() == 0)
		go_on();
	wait(NULL);
}

static void deinitialise(void)
{
	GC_deinit();
}

static void leave_quickly(void)
{
	(void)at_quick_exit(go_on);
	quick_exit(0);
}

static void replace(void)
{
	go_on();
	execlp("echo", "echo", "one", "two", NULL);
}

static void note_finalized(void *object, void *count)
{
	*(int *)count += object != NULL;
}

static void note_start(void)
{
	puts("collecting");
}

/* The file looks like a program, but the kernel refuses it. */
static void fail_to_replace(void)
{
	static int finalized;
	for (int i = 0; i < 100; i++)
		GC_REGISTER_FINALIZER(GC_NEW(struct farewell), note_finalized, &finalized, NULL,
		                      NULL);
	GC_set_start_callback(note_start);
	close(creat("empty", 0755));
	execl("absent", "absent", NULL);
	printf("%s\n", strerror(errno));
	execl("empty", "empty", NULL);
	printf("%s, %d finalized, %d\n", strerror(errno), finalized, GC_is_disabled());
	GC_gcollect();
	GC_set_start_callback(NULL);
	printf("%d\n", finalized > 90);
	go_on();
}

static void fail_to_replace_and_be_killed(void)
{
	execl("absent", "absent", NULL);
	(void)raise(SIGKILL);
}

static void spawn(void)
{
	char *arguments[] = {program, "go_on", NULL}, *nothing[] = {NULL};
	pid_t child;
	posix_spawn(&child, program, NULL, NULL, arguments, nothing);
	if (vfork() == 0) {                     /* NOLINT(*fork) */
		(void)signal(SIGTERM, SIG_IGN); /* NOLINT(*fork) */
		closefrom(3);
		execle(program, program, "go_on", NULL, nothing);
		_exit(1);
	}
	while (wait(NULL) > 0)
		continue;
}

static int go_on_in_child(void *unused)
{
	go_on();
	_exit(unused != NULL);
}

static void fork_unannounced(void)
{
	char stack[1 << 18];
	GC_disable(); /* libgc is not told either */
	if (_Fork() == 0 || syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0) == 0)
		go_on_in_child(NULL);
	clone(go_on_in_child, stack + sizeof stack, SIGCHLD, NULL);
	while (wait(NULL) > 0)
		continue;
}

/* It sets its value again, to be called in each round. libgc has forgotten the thread by then. */
static void say_farewell(void *value)
{
	struct GC_stack_base base;
	GC_get_stack_base(&base);
	GC_register_my_thread(&base);
	sink = GC_NEW(struct farewell);
	GC_unregister_my_thread();
	pthread_setspecific(key, value);
}

static void *work_and_end(void *way)
{
	pthread_setspecific(key, &key);
	make(MANY / THREADS);
	if (way)
		pthread_exit(NULL);
	pause();
	return NULL;
}

static void end_threads(void)
{
	GC_allow_register_threads();
	pthread_key_create(&key, say_farewell);
	for (int i = 0; i < THREADS; i++) {
		pthread_t thread;
		pthread_create(&thread, NULL, work_and_end, i % 2 ? &key : NULL);
		if (i % 2 == 0)
			pthread_cancel(thread);
		pthread_join(thread, NULL);
	}
}

/* Opens a file under as many numbers as it can get, and then looks whether anyone wrote to it. */
static void reuse_descriptors(void)
{
	const int file = open("victim", O_RDWR | O_CREAT | O_TRUNC, 0600);
	for (int copy = file; copy >= 0 && copy < DESCRIPTORS;)
		copy = dup(file);
	for (int i = 0; i < MANY; i++)
		GC_FREE(GC_NEW(struct after));
	struct stat status = {0};
	fstat(file, &status);
	printf("first %d, %ld bytes\n", file, (long)status.st_size);
}

static void close_each(void)
{
	for (int descriptor = 3; descriptor < 4096; descriptor++)
		close(descriptor);
	reuse_descriptors();
}

static void close_from(void)
{
	closefrom(3);
	reuse_descriptors();
}

static void close_in_range(void)
{
	close_range(3, ~0U, 0);
	reuse_descriptors();
}

static void close_unseen(void)
{
	syscall(SYS_close_range, 3, ~0U, 0);
	go_on();
}

static void take_numbers(int end)
{
	closefrom(3);
	const int file = open("victim", O_RDWR | O_CREAT | O_TRUNC, 0600);
	int taken = 0;
	for (int number = file + 1; number < end; number++)
		taken += (number % 2 ? dup2(file, number) : dup3(file, number, 0)) == number;
	for (int i = 0; i < MANY; i++)
		GC_FREE(GC_NEW(struct after));
	for (int number = file + 1; number < end; number++)
		taken += lseek(number, 0, SEEK_END) == 0 && close(number) == 0;
	printf("%d\n", taken);
}

static void take_low_numbers(void)
{
	take_numbers(256);
}

static void take_all_numbers(void)
{
	take_numbers(DESCRIPTORS);
}

int main(int count, char **arguments)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} habits[] = {{"go_on", go_on},
	              {"daemon", daemonise},
	              {"fork_twice", fork_twice},
	              {"stranger", fork_as_stranger},
	              {"deinit", deinitialise},
	              {"quick_exit", leave_quickly},
	              {"exec", replace},
	              {"failed_exec", fail_to_replace},
	              {"failed_exec_killed", fail_to_replace_and_be_killed},
	              {"spawn", spawn},
	              {"clone", fork_unannounced},
	              {"threads", end_threads},
	              {"close", close_each},
	              {"closefrom", close_from},
	              {"close_range", close_in_range},
	              {"raw_close", close_unseen},
	              {"dup2", take_low_numbers},
	              {"dup2_all", take_all_numbers}};
	program = arguments[0];
	GC_INIT();
	for (int i = 0; i < 300; i++)
		kept[i % 10] = GC_NEW(struct before);
	for (size_t i = 0; i < sizeof habits / sizeof *habits; i++)
		if (count > 1 && strcmp(arguments[1], habits[i].name) == 0)
			habits[i].run();
}
