/* Tries the memory that it shares with its recorder, in the way that its first argument names. */
#define GC_THREADS
#include <gc.h>

#include <dirent.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

struct item {
	long number;
};

void *volatile sink;
static pthread_barrier_t barrier;
static long number;

/* Of sizes that do not pack into runs. */
static void make(long count)
{
	for (long i = 0; i < count; i++)
		sink = GC_MALLOC_ATOMIC(sizeof(struct item) + (size_t)(i % 7));
}

/* In the first pages of each mapping, where the counters and the first records lie. */
static void overwrite(void)
{
	FILE *maps = fopen("/proc/self/maps", "r");
	for (char line[512], *rest; fgets(line, sizeof line, maps);) {
		unsigned char *start = (unsigned char *)strtoul(line, &rest, 16);
		const size_t size = strtoul(rest + 1, NULL, 16) - (size_t)start;
		for (int i = 0; strstr(line, "/dev/shm/gclife-") && i < 20; i++) {
			const size_t at = (size_t)random() % (i < 2 ? 512 : size);
			start[at] = (unsigned char)random();
		}
	}
	(void)fclose(maps);
}

static void *work(void *unused)
{
	make(100);
	pthread_barrier_wait(&barrier);
	make(100);
	pthread_barrier_wait(&barrier);
	pause();
	return unused;
}

static void run_threads(void)
{
	pthread_attr_t small;
	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, 1 << 17);
	pthread_barrier_init(&barrier, NULL, (unsigned)number + 1);
	for (long i = 0; i < number; i++)
		pthread_create(&(pthread_t){0}, &small, work, NULL);
	pthread_barrier_wait(&barrier);
	pthread_barrier_wait(&barrier);
}

/* They all live until the last has been started. */
static void run_processes(void)
{
	int ends[2];
	(void)!pipe(ends);
	for (long i = 0; i < number; i++)
		if (fork() == 0) {
			close(ends[1]);
			make(10);
			_exit((int)read(ends[0], ends, 1));
		}
	close(ends[1]);
	while (wait(NULL) > 0)
		continue;
}

/* The recorder takes the births of a quiet thread, while others wake now and then. */
static void *doze(void *seed)
{
	for (int i = 0; i < 4; i++) {
		make(3);
		usleep((unsigned)(i % 2 ? 330000 : 190000 + (size_t)seed * 7000));
	}
	return NULL;
}

static void run_quietly(void)
{
	pthread_t threads[4];
	for (size_t i = 0; i < 4; i++)
		pthread_create(&threads[i], NULL, doze, (void *)i);
	for (size_t i = 0; i < 4; i++)
		pthread_join(threads[i], NULL);
}

static int entries_in(const char *path)
{
	struct dirent **names;
	return scandir(path, &names, NULL, NULL) - 2;
}

static void *leave(void *unused)
{
	make(100);
	puts("leaving");
	exit(unused ? 0 : 7);
}

static void leave_on_small_stack(void)
{
	pthread_attr_t small;
	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, (size_t)sysconf(_SC_THREAD_STACK_MIN));
	pthread_create(&(pthread_t){0}, &small, leave, NULL);
	for (;;)
		pause();
}

int main(int argc, char **argv)
{
	GC_INIT();
	number = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
	if (strcmp(argv[1], "overwrite") == 0) {
		srandom((unsigned)number);
		for (int i = 0; i < 10; i++) {
			make(100000);
			overwrite();
		}
	} else if (strcmp(argv[1], "threads") == 0) {
		run_threads();
	} else if (strcmp(argv[1], "processes") == 0) {
		run_processes();
	} else if (strcmp(argv[1], "quiet") == 0) {
		run_quietly();
	} else if (strcmp(argv[1], "small-stack") == 0) {
		leave_on_small_stack();
	} else if (strcmp(argv[1], "look") == 0) {
		make(1000);
		printf("%d threads, %d descriptors\n", entries_in("/proc/self/task"),
		       entries_in("/proc/self/fd"));
	} else {
		make(number);
	}
	puts("done");
	return argc > 3 && fflush(stdout) == 0 ? raise(SIGKILL) : 0;
}
