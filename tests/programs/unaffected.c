/*
 * Builds a list, lets it go, and prints all that it could notice of collections and of child
 * processes meanwhile. Each argument turns on one habit that makes a snapshot harder to take.
 */
#define GC_THREADS
#include <errno.h>
#include <gc.h>
#include <gc/gc_disclaim.h>
#include <gc/gc_mark.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ITEMS = 100000, WATCHED = 100, HELD = 1000, PAGE = 4096 };

struct item {
	struct item *next;
	char text[56];
};

struct held {
	struct held *next;
};

static char **habits;
static struct item *items, **root = &items;
static GC_hidden_pointer links[WATCHED];
static sem_t ready;
static pthread_t endless;
static pid_t own_pid;
static GC_push_other_roots_proc next_push;
static _Atomic long interruptions, children, forks, finalized, disclaimed, callbacks;
static long *shared_count;

static int has(const char *habit)
{
	for (char **word = habits; *word; word++)
		if (strcmp(*word, habit) == 0)
			return 1;
	return 0;
}

/* A call in a copy of the process leaves a file. */
static void count(_Atomic long *counter)
{
	++*counter;
	if (getpid() != own_pid)
		(void)fclose(fopen("called-in-copy", "w"));
}

static void on_child(int signal)
{
	(void)signal;
	children++;
}
static void on_fork(void)
{
	count(&forks);
}
static void on_start(void)
{
	count(&callbacks);
}
static void on_event(GC_EventType event)
{
	(void)event;
	count(&callbacks);
}
static void finalize(void *object, void *data)
{
	(void)object, (void)data;
	count(&finalized);
}
static void disclaim(void *object, void *data)
{
	(void)object, (void)data;
	count(&disclaimed);
}

static void push_roots(void)
{
	if (has("shared"))
		++*shared_count;
	if (has("crash") && getpid() != own_pid)
		abort();
	while (has("hang") && getpid() != own_pid)
		pause();
	next_push();
}

static __attribute__((noinline)) void make_watched_garbage(void)
{
	static const struct GC_finalizer_closure closure = {disclaim, NULL};
	GC_init_finalized_malloc();
	for (int i = 0; i < WATCHED; i++) {
		void *object = GC_MALLOC_ATOMIC(32);
		GC_register_finalizer(object, finalize, NULL, NULL, NULL);
		links[i] = GC_HIDE_POINTER(object);
		GC_general_register_disappearing_link((void **)&links[i], object);
		GC_finalized_malloc(32, &closure);
	}
}

static __attribute__((noinline)) void make_finalizer_cycles(void)
{
	for (int i = 0; i < HELD; i++) {
		struct held *held = GC_NEW(struct held);
		GC_register_finalizer(held->next = held, finalize, NULL, NULL, NULL);
	}
}

/* The compiler keeps the list in a register, and libgc's signal would make each call fail. */
static void *hold(void *name)
{
	struct held *list = NULL;
	const int epoll = epoll_create1(0);
	pthread_setname_np(pthread_self(), name);
	for (int i = 0; i < HELD; i++) {
		struct held *held = GC_NEW(struct held);
		held->next = list;
		list = held;
	}
	struct held *volatile on_stack =
	        strcmp(name, "waiter") == 0 || strcmp(name, "worker") == 0 ? NULL : list;
	sem_post(&ready);
	for (;;) {
		GC_reachable_here(list);
		GC_reachable_here(on_stack);
		if (strcmp(name, "sleeper") == 0)
			interruptions += nanosleep(&(struct timespec){1000}, NULL) != 0;
		else if (strcmp(name, "poller") == 0)
			interruptions += poll(NULL, 0, 1) != 0;
		else if (strcmp(name, "epoller") == 0)
			interruptions +=
			        epoll_wait(epoll, &(struct epoll_event){0}, 1, 1000000) != 0;
		else if (strcmp(name, "waiter") == 0)
			interruptions += pthread_join(endless, NULL) != 0;
		else if (strcmp(name, "worker") == 0)
			GC_free(GC_MALLOC_ATOMIC(16));
	}
}

static void *sleep_for_ever(void *unused)
{
	(void)unused;
	for (;;)
		poll(NULL, 0, -1);
}

static __attribute__((noinline)) void build(void)
{
	for (int i = 0; i < ITEMS; i++) {
		struct item *item = GC_NEW(struct item);
		item->next = *root;
		*root = item;
	}
	for (struct item *item; (item = *root); item->next = NULL)
		*root = item->next;
}

static void allocate_until_end_of_input(void)
{
	printf("%d\n", own_pid);
	(void)fflush(stdout);
	while (poll(&(struct pollfd){0, POLLIN, 0}, 1, 5) == 0)
		if (has("collects"))
			GC_gcollect();
		else
			GC_free(GC_MALLOC_ATOMIC(16));
}

/* The filter deals with a clone that has no flags, and allows all else. */
static void forbid_copies(unsigned verdict)
{
	struct sock_filter code[] = {
	        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
	        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_clone, 0, 3),
	        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args)),
	        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, 0, 0, 1),
	        BPF_STMT(BPF_RET | BPF_K, verdict),
	        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};
	if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
	    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){6, code}))
		exit(1);
}

static void *page(int sharing)
{
	return mmap(NULL, PAGE, PROT_READ | PROT_WRITE, sharing | MAP_ANONYMOUS, -1, 0);
}

static void start_threads(void)
{
	static char *names[] = {"sleeper", "poller", "epoller", "waiter", "worker", "spinner"};
	pthread_t thread;
	sem_init(&ready, 0, 0);
	if (has("waiter"))
		pthread_create(&endless, NULL, sleep_for_ever, NULL);
	for (size_t i = 0; i < sizeof names / sizeof *names; i++)
		if (has(names[i]) && pthread_create(&thread, NULL, hold, names[i]) == 0)
			while (sem_wait(&ready))
				continue;
}

int main(int argc, char **argv)
{
	habits = argv + (argc > 0);
	if (has("refusing-copies") || has("killing-copies")) {
		forbid_copies(has("killing-copies") ? SECCOMP_RET_KILL_PROCESS
		                                    : SECCOMP_RET_ERRNO | EAGAIN);
		return execvp(argv[2], argv + 2);
	}
	own_pid = getpid();
	GC_INIT();
	if (has("roomy"))
		GC_expand_hp(64 << 20);
	if (has("disabled"))
		GC_disable();
	if (has("manual"))
		GC_set_disable_automatic_collection(1);
	if (has("incremental"))
		GC_enable_incremental();
	if (has("dontfork") || has("wipeonfork")) {
		root = page(MAP_PRIVATE);
		madvise(root, PAGE, has("dontfork") ? MADV_DONTFORK : MADV_WIPEONFORK);
	} else if (has("shared-roots")) {
		root = page(MAP_SHARED);
	}
	if (root != &items)
		GC_add_roots(root, root + 1);
	shared_count = page(MAP_SHARED);
	madvise(page(MAP_PRIVATE), PAGE, MADV_DONTFORK); /* libgc does not scan this one */
	next_push = GC_get_push_other_roots();
	GC_set_push_other_roots(push_roots);
	(void)signal(SIGCHLD, on_child);
	pthread_atfork(on_fork, on_fork, on_fork);
	GC_set_start_callback(on_start);
	GC_set_on_collection_event(on_event);
	make_watched_garbage();
	if (has("cycle"))
		make_finalizer_cycles();
	start_threads();
	if (has("unshare") && unshare(CLONE_NEWPID) != 0)
		return 1;
	if (has("sandbox"))
		forbid_copies(SECCOMP_RET_KILL_PROCESS);
	build();
	if (has("asked"))
		allocate_until_end_of_input();
	if (has("killed"))
		(void)raise(SIGKILL);
	/* A wait with __WALL finds any copy that is left, but also one that the worker is making.
	 */
	const int every_child = has("worker") ? 0 : __WALL;
	int cleared = 0;
	for (int i = 0; i < WATCHED; i++)
		cleared += !links[i];
	printf("collections %ld callbacks %ld finalized %ld disclaimed %ld cleared %d\n",
	       (long)GC_get_gc_no() - 1, callbacks, finalized, disclaimed, cleared);
	printf("interruptions %ld children %ld forks %ld waitable %d shared %ld\n", interruptions,
	       children, forks, waitpid(-1, NULL, WNOHANG | every_child) != -1, *shared_count);
}
