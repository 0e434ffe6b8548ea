/*
 * Uses known amounts of resident memory. The first argument names what it does, and a second
 * argument asks for the cure of that fault, or gives a size. It ends by printing the kernel's own
 * peak, in bytes.
 */
#define GC_THREADS
#include "stale_words.h"

#include <fcntl.h>
#include <gc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MB = 1 << 20 };

static const char *cure;
static char table[6 * MB];
void *volatile kept, *volatile sink;

static void *filled(void *memory, size_t size)
{
	return sink = memset(memory, 1, size);
}

static void *mapped(size_t size)
{
	return mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

/* Prints an empty line, and waits for a line or for the end of the input. */
static void idle(void)
{
	(void)!write(STDOUT_FILENO, "\n", 1);
	(void)!read(STDIN_FILENO, (char[16]){0}, 16);
}

static pthread_barrier_t all_are_ready;

static void *fill_stack_and_arena(void *unused)
{
	char frame[2 * MB];
	filled(frame, sizeof frame);
	for (int i = 0; i < 4 * 1024; i++)
		filled(malloc(1008), 1008);
	pthread_barrier_wait(&all_are_ready);
	pause();
	return unused;
}

/* In MB: heap 12, malloc 3 + 2 * 4 + 9, stacks 2 * 2, static 6, other 5. The mappings adjoin. */
static void parts(void)
{
	pthread_attr_t attributes;
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, 4 * (size_t)MB);
	pthread_barrier_init(&all_are_ready, NULL, 3);
	for (int i = 0; i < 2; i++)
		pthread_create(&(pthread_t){0}, &attributes, fill_stack_and_arena, NULL);
	pthread_barrier_wait(&all_are_ready);
	for (int i = 0; i < 3 * 1024; i++)
		filled(malloc(1008), 1008);
	filled(malloc(3 * (size_t)MB), 3 * (size_t)MB);
	kept = filled(GC_MALLOC_ATOMIC(12 * (size_t)MB), 12 * (size_t)MB);
	filled(aligned_alloc(4096, 3 * (size_t)MB), 3 * (size_t)MB);
	filled(mapped(5 * (size_t)MB), 5 * (size_t)MB);
	filled(malloc(64 * (size_t)MB), 3 * (size_t)MB);
	filled(table, sizeof table);
	/* Pages that are only read are the kernel's page of zeros, which is not resident memory. */
	const volatile char *zeros = mapped(16 * (size_t)MB);
	for (size_t at = 0; at < 16 * (size_t)MB; at += 4096)
		(void)zeros[at];
	idle();
}

static void spike(void)
{
	free(filled(malloc(40 * (size_t)MB), 40 * (size_t)MB));
}

static void forks(void)
{
	if (fork() == 0) {
		kept = GC_MALLOC(16);
		filled(malloc(30 * (size_t)MB), 30 * (size_t)MB);
		execl("/bin/true", "true", NULL);
	}
	wait(NULL);
}

static void killed(void)
{
	idle();
	(void)raise(SIGKILL);
}

struct setting {
	long number;
};

struct request {
	char *buffer;
};

/* The pause lets the recorder see the growth on its way, however quick the machine is. */
static void leak(void)
{
	for (int i = 0; i < 3000; i++)
		sink = GC_NEW(struct setting);
	for (int i = 0; i < 1000; i++) {
		struct request *request = GC_NEW(struct request);
		request->buffer = filled(malloc(32000), 32000);
		if (cure)
			free(request->buffer);
		usleep(i % 10 ? 0 : 2000);
	}
}

/* As much memory from malloc, but it is loaded once and then used. */
static void load(void)
{
	for (int i = 0; i < 1000; i++)
		filled(malloc(32000), 32000);
	for (int i = 0; i < 1000; i++) {
		sink = GC_NEW(struct request);
		usleep(i % 10 ? 0 : 2000);
	}
}

/* Closing it leaves the old address and numbers in place. */
struct handle {
	int is_open, descriptor;
	FILE *stream;
	char *state;
};

static void handle_close(void *object, __attribute__((unused)) void *data)
{
	struct handle *handle = object;
	if (handle->is_open) {
		close(handle->descriptor);
		free(handle->state);
		if (handle->stream)
			(void)fclose(handle->stream);
	}
	handle->is_open = 0;
}

static struct handle *handle_open(struct handle *handle, char sort)
{
	*handle = (struct handle){1, sort == 'd' ? open("/dev/null", O_RDONLY) : -1,
	                          sort == 's' ? fopen("/dev/null", "r") : NULL,
	                          sort == 'w' ? filled(malloc(100000), 100000) : NULL};
	GC_register_finalizer(handle, handle_close, NULL, NULL, NULL);
	return handle;
}

static void drop_handles(char sort)
{
	struct handle *handle;
	GC_expand_hp(4 * (size_t)MB);
	for (int i = 0; i < 200; i++) {
		handle_close(handle_open(GC_NEW(struct handle), sort), NULL);
		handle = GC_NEW(struct handle); /* guilty of wrappers, descriptors and streams */
		handle_open(handle, sort);
		if (cure)
			handle_close(handle, NULL);
	}
}

/* These are in use until main() returns. */
static void hold_handles(void)
{
	struct handle **all = GC_MALLOC(400 * sizeof(struct handle *));
	GC_expand_hp(4 * (size_t)MB);
	for (int i = 0; i < 400; i++)
		all[i] = handle_open(GC_NEW(struct handle), i % 2 ? 'w' : 'd');
	for (int i = 0; i < 1000; i++) {
		sink = GC_NEW(struct request);
		usleep(i % 10 ? 0 : 2000);
	}
	sink = (void *)(long)all[0]->is_open;
}

static __attribute__((noinline)) void **burst(void)
{
	void **bodies = GC_MALLOC(640 * sizeof *bodies);
	for (int i = 0; i < 640; i++)
		bodies[i] = memset(GC_MALLOC_ATOMIC(50000), 1, 50000);
	/* The last allocation leaves its object's address in registers and in padding on the stack.
	 */
	sink = GC_MALLOC_ATOMIC(1000);
	return bodies;
}

static void burst_and_idle(int collections)
{
	burst();
	clear_stale_words();
	for (int i = 0; cure && i < 3; i++)
		GC_gcollect_and_unmap();
	while (collections--)
		GC_gcollect();
	idle();
}

static void keep_and_idle(void)
{
	void **volatile bodies = burst();
	idle();
	sink = (void *)(long)*(char *)bodies[7];
}

/* Each page is a mapping of its own, with a guard below it. */
static void many_mappings(void)
{
	for (int i = 0; i < 20000; i++)
		mprotect(filled(mapped(8192), 8192), 4096, PROT_NONE);
}

/* Reaches a given number of megabytes, and then keeps changing its size until it is killed. */
static void churn(void)
{
	const size_t megabytes = cure ? strtoul(cure, NULL, 10) : 1;
	kept = filled(GC_MALLOC_ATOMIC(megabytes * MB), megabytes * MB);
	(void)!write(STDOUT_FILENO, "\n", 1);
	for (;;) {
		const size_t size = (megabytes / 16 + 16) * MB;
		void *memory = filled(mapped(size), size);
		usleep(200000);
		munmap(memory, size);
		usleep(200000);
	}
}

static long peak(void)
{
	char text[4096] = "";
	const int file = open("/proc/self/status", O_RDONLY);
	(void)!read(file, text, sizeof text - 1);
	return strtol(strstr(text, "VmHWM:") + strlen("VmHWM:"), NULL, 10) * 1024;
}

int main(int argc, char **argv)
{
	GC_set_handle_fork(1);
	GC_INIT();
	sink = GC_MALLOC(16);
	const char *work = argv[1];
	cure = argc > 2 ? argv[2] : NULL;
	if (strcmp(work, "parts") == 0)
		parts();
	if (strcmp(work, "spike") == 0)
		spike();
	if (strcmp(work, "forks") == 0)
		forks();
	if (strcmp(work, "killed") == 0)
		killed();
	if (strcmp(work, "leak") == 0)
		leak();
	if (strcmp(work, "load") == 0)
		load();
	if (strcmp(work, "wrappers") == 0)
		drop_handles('w');
	if (strcmp(work, "descriptors") == 0)
		drop_handles('d');
	if (strcmp(work, "streams") == 0)
		drop_handles('s');
	if (strcmp(work, "held") == 0)
		hold_handles();
	if (strcmp(work, "garbage") == 0)
		burst_and_idle(0);
	if (strcmp(work, "free") == 0)
		burst_and_idle(1);
	if (strcmp(work, "kept") == 0)
		keep_and_idle();
	if (strcmp(work, "mappings") == 0)
		many_mappings(), churn();
	if (strcmp(work, "large") == 0)
		churn();
	return printf("%ld\n", peak()) < 0;
}
