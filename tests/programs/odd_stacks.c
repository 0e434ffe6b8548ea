/*
 * usage: odd_stacks return|exit|abort
 *
 * Allocates on coroutine stacks that end in all sorts of dummy return addresses and frame pointers,
 * and below frames whose tables for unwinding are wrong or missing. Each coroutine runs twice at
 * one address: first with readable memory above its stack, and then with none. The argument says
 * how the last coroutine ends. The program prints how many objects each function has asked for.
 *
 * The functions on the coroutines are named as allocators, so that the search for the user's frame
 * passes them and reaches the dummy.
 */
#define _GNU_SOURCE 1
#include <gc.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>

#define FRAME __attribute__((noinline))
#define COUNT(array) (sizeof(array) / sizeof *(array))

enum { STACK_BYTES = 256 << 10, ABOVE_BYTES = 256 << 10, EACH = 10 };

static void *volatile sink;
static uintptr_t last_caller, signal_return;
static ucontext_t home, coroutine;
static const char *ending = "return";
static long on_coroutines;

FRAME void *xmalloc(size_t size)
{
	last_caller = (uintptr_t)__builtin_return_address(0);
	return sink = GC_malloc(size);
}

FRAME void *large_alloc(size_t size)
{
	char buffer[100000];
	sink = buffer;
	return sink = xmalloc(size);
}

FRAME void *small_alloc(size_t size)
{
	return sink = xmalloc(size);
}

FRAME void *variable_alloc(size_t size)
{
	char buffer[size];
	sink = buffer;
	return sink = xmalloc(size);
}

FRAME void *realigned_alloc(size_t size)
{
	_Alignas(128) char aligned[128];
	char buffer[size];
	sink = aligned;
	sink = buffer;
	return sink = xmalloc(size);
}

/* Its table says that its frame ends far beyond any stack. */
FRAME void *misdescribed_alloc(size_t size)
{
	__asm__ volatile(".cfi_adjust_cfa_offset 0x40000000" ::: "memory");
	sink = xmalloc(size);
	__asm__ volatile(".cfi_adjust_cfa_offset -0x40000000" ::: "memory");
	return sink;
}

/* Its table says that the end of its frame is stored at address 8. */
FRAME void *misleading_alloc(size_t size)
{
	__asm__ volatile(".cfi_remember_state; .cfi_escape 0x0f, 2, 0x38, 0x06" ::: "memory");
	sink = xmalloc(size);
	__asm__ volatile(".cfi_restore_state" ::: "memory");
	return sink;
}

/* Its table has an instruction that does not exist. */
FRAME void *garbled_alloc(size_t size)
{
	__asm__ volatile(".cfi_escape 0x0f, 1, 0xff" ::: "memory");
	return sink = xmalloc(size);
}

FRAME void coroutine_alloc(void)
{
	for (int i = 0; i < EACH; i++, on_coroutines++)
		sink = xmalloc(32);
	if (strcmp(ending, "return") != 0)
		printf("%ld\n", on_coroutines);
	(void)fflush(stdout);
	if (strcmp(ending, "exit") == 0)
		exit(0);
	if (strcmp(ending, "abort") == 0)
		abort();
	setcontext(&home);
	sink = NULL;
}

static void run(char *stack, uintptr_t return_address, uintptr_t frame_pointer)
{
	getcontext(&coroutine);
	coroutine.uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK_BYTES};
	makecontext(&coroutine, coroutine_alloc, 0);
#ifdef __x86_64__
	*(uintptr_t *)coroutine.uc_mcontext.gregs[REG_RSP] = return_address;
	coroutine.uc_mcontext.gregs[REG_RBP] = (greg_t)frame_pointer;
#else
	/* From 2.41 on, glibc would start in a function of its own, which has no caller. */
	coroutine.uc_mcontext.pc = (uintptr_t)coroutine_alloc;
	coroutine.uc_mcontext.regs[30] = return_address;
	coroutine.uc_mcontext.regs[29] = frame_pointer;
#endif
	swapcontext(&home, &coroutine);
}

/* The memory above is full of the same return address, so a walk goes on through all of it. */
static void run_twice(char *stack, uintptr_t return_address, uintptr_t frame_pointer)
{
	uintptr_t *above = (uintptr_t *)(stack + STACK_BYTES);
	mprotect(above, ABOVE_BYTES, PROT_READ | PROT_WRITE);
	for (size_t i = 0; i < ABOVE_BYTES / sizeof *above; i++)
		above[i] = i * sizeof *above < ABOVE_BYTES / 2 ? return_address : 0;
	run(stack, return_address, frame_pointer);
	mprotect(above, ABOVE_BYTES, PROT_NONE);
	run(stack, return_address, frame_pointer);
}

static uintptr_t return_address_in(void *(*volatile function)(size_t))
{
	for (int i = 0; i < EACH; i++)
		function(16);
	return last_caller;
}

static void note_return(int signal)
{
	/* NOLINTNEXTLINE(bugprone-signal-handler,cert-sig30-c): it is no call */
	signal_return = signal ? (uintptr_t)__builtin_return_address(0) : 0;
}

int main(int argc, char **argv)
{
	GC_INIT();
	GC_disable(); /* so that libgc need not know these stacks */
	(void)signal(SIGUSR1, note_return);
	(void)raise(SIGUSR1);
	char *stack = mmap(NULL, STACK_BYTES + 2 * ABOVE_BYTES, PROT_NONE,
	                   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	mprotect(stack, STACK_BYTES, PROT_READ | PROT_WRITE);
	const uintptr_t end = (uintptr_t)stack + STACK_BYTES;
	const uintptr_t return_addresses[] = {return_address_in(large_alloc),
	                                      return_address_in(small_alloc),
	                                      return_address_in(variable_alloc),
	                                      return_address_in(realigned_alloc),
	                                      return_address_in(misdescribed_alloc),
	                                      return_address_in(misleading_alloc),
	                                      return_address_in(garbled_alloc),
	                                      signal_return,
	                                      0,
	                                      1,
	                                      0xdeaddeaddeaddead,
	                                      UINTPTR_MAX,
	                                      end + ABOVE_BYTES,
	                                      (uintptr_t)&sink,
	                                      (uintptr_t)abort},
	                frame_pointers[] = {
	                        0, 8, end - 8, end + 64, 0xdeaddeaddeaddead, -(uintptr_t)8};
	for (size_t i = 0; i < COUNT(return_addresses); i++)
		for (size_t j = 0; j < COUNT(frame_pointers); j++)
			run_twice(stack, return_addresses[i], frame_pointers[j]);
	ending = argc > 1 ? argv[1] : ending;
	run(stack, 0xdeaddeaddeaddead, 0);
	printf("%ld\n", on_coroutines);
}
