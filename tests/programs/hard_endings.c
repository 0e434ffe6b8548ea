/*
 * Makes 1,000 items, of which a local variable holds 100, and ends in the way that the argument
 * names: after PR_SET_NO_NEW_PRIVS, in a sandbox, by exec, or on a signal stack.
 */
#define _GNU_SOURCE 1
#define GC_THREADS
#include <gc.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <seccomp.h>
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

struct item {
	struct item *next;
	long words[3];
};

static const char *way;

static int is(const char *name)
{
	return strcmp(way, name) == 0;
}

static __attribute__((noinline)) struct item *make(void)
{
	struct item *head = NULL;
	for (int i = 0; i < 1000; i++) {
		struct item *item = GC_NEW(struct item);
		item->next = i % 10 ? NULL : head;
		head = i % 10 ? head : item;
	}
	return head;
}

static __attribute__((noinline)) int descend(int depth) /* NOLINT(misc-no-recursion) */
{
	volatile char room[200] = {(char)depth};
	return depth < 0 ? 0 : descend(depth + 1) + room[0];
}

static void leave(int signal)
{
	_exit(signal);
}

/* A collection here would crash if this ran on any stack but the thread's own. */
static void collect(int signal)
{
	stack_t stack;
	sigaltstack(NULL, &stack);
	GC_gcollect();
	printf("signal %d, flags %d, %zu bytes\n", signal, stack.ss_flags, stack.ss_size);
}

static void handle(int signal, void (*handler)(int))
{
	sigaction(signal, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_ONSTACK}, NULL);
}

/* The filter kills the process for a system call that gclife makes when it may. */
static void enter_sandbox(void)
{
	struct sock_filter rules[] = {
	        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
	        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_timer_create, 0, 1),
	        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
	        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
	const struct sock_fprog filter = {sizeof rules / sizeof *rules, rules};
#ifdef BY_INSTRUCTION
	long number = SYS_seccomp;
	__asm__ volatile("syscall"
	                 : "+a"(number)
	                 : "D"(SECCOMP_SET_MODE_FILTER), "S"(0), "d"(&filter)
	                 : "rcx", "r11", "memory");
#else
	syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, &filter);
#endif
}

static void end_restricted(void)
{
	if (is("refused_filter"))
		syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, &(struct sock_fprog){0});
	prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
	scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW); /* which probes the kernel */
	seccomp_rule_add(filter, SCMP_ACT_KILL_PROCESS, SCMP_SYS(timer_create), 0);
	if (is("libseccomp"))
		seccomp_load(filter);
	else if (is("filter") || is("killed_filter"))
		enter_sandbox();
	else if (!is("fork"))
		(void)raise(SIGINT);
	else if (fork())
		wait(NULL);
	else
		exit(!make());
	if (is("killed_filter"))
		(void)raise(SIGTERM);
	exit(prctl(PR_GET_SECCOMP) == SECCOMP_MODE_FILTER ? 2 : 0);
}

static void *run(void *unused)
{
	enum { ROOM = 2048 };
	const size_t small = getauxval(AT_MINSIGSTKSZ) + ROOM;
	struct item *volatile held = make();
	if (is("own_stack") || is("own_handler"))
		sigaltstack(&(stack_t){.ss_sp = malloc(small), .ss_size = small}, NULL);
	if (is("own_handler") || is("handler_without_stack"))
		handle(SIGSEGV, leave);
	if (is("killed"))
		(void)raise(SIGKILL);
	if (is("exec"))
		execlp("true", "true", NULL);
	if (is("on_stack")) {
		handle(SIGUSR1, collect);
		(void)raise(SIGUSR1);
		exit(0);
	}
	if (is("signal") || is("fork") || strstr(way, "filter") || is("libseccomp"))
		end_restricted();
	descend(0);
	return held ? unused : NULL;
}

int main(int argc, char **argv)
{
	pthread_t thread;
	way = argv[argc - 1];
	GC_INIT();
	if (!is("thread"))
		run(NULL);
	pthread_create(&thread, NULL, run, NULL);
	pthread_join(thread, NULL);
}
