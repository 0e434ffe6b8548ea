#include "registers.h"

#include <elf.h>
#include <errno.h>
#include <string.h>
#include <sys/syscall.h>

#define STARTS_WITH(code, bytes) (memcmp(code, bytes, sizeof(bytes) - 1) == 0)

#if defined __x86_64__

const uint16_t registers_machine = EM_X86_64;
const size_t registers_red_zone = 128;
const unsigned registers_dwarf_stack = 7;
const uint32_t registers_dwarf_preserved = 0xf0c8; /* rbx, rbp, rsp, and r12 to r15 */

#define STACK_POINTER rsp
#define INSTRUCTION_POINTER rip

static void take_thread_pointer(struct registers *registers, uint32_t type,
                                __attribute__((unused)) const void *bytes,
                                __attribute__((unused)) size_t size)
{
	if (type == NT_PRSTATUS)
		registers->thread_pointer = registers->general.fs_base;
}

bool registers_match_handle(const struct registers *registers, uintptr_t handle)
{
	return handle && handle == registers->thread_pointer;
}

const size_t registers_fiber_words = 8;

/* The words are r15 to r12, rbp, rbx, rdi and the return address. */
void registers_resume_fiber(struct registers *registers, uintptr_t top, const uintptr_t *saved)
{
	registers->general.rbp = saved[4];
	registers->general.rip = saved[7] - 1;
	registers->general.rsp = top + registers_fiber_words * sizeof *saved;
}

unsigned registers_for_dwarf(const struct registers *registers,
                             uint64_t values[MOST_DWARF_REGISTERS])
{
	const struct user_regs_struct *all = &registers->general;
	const uint64_t ordered[] = {all->rax, all->rdx, all->rcx, all->rbx, all->rsi, all->rdi,
	                            all->rbp, all->rsp, all->r8,  all->r9,  all->r10, all->r11,
	                            all->r12, all->r13, all->r14, all->r15, all->rip};
	memcpy(values, ordered, sizeof ordered);
	return sizeof ordered / sizeof *ordered;
}

/*
 * With the result ERESTARTNOHAND the kernel repeats the call as the thread goes on. If a signal
 * handler runs first, the call fails with EINTR, as it would have without the stop.
 */
long registers_repeat_call(struct registers *registers, __attribute__((unused)) uintptr_t first)
{
	enum { ERESTARTNOHAND = 514 };
	struct user_regs_struct *all = &registers->general;
	const long call = (long)all->orig_rax;
	if (call < 0 || call == SYS_close || (long)all->rax != -EINTR)
		return -1;
	all->rax = (unsigned long long)-ERESTARTNOHAND;
	return call;
}

unsigned long long *registers_argument(struct registers *registers, int index)
{
	struct user_regs_struct *all = &registers->general;
	return (unsigned long long *[]){&all->rdi, &all->rsi, &all->rdx,
	                                &all->r10, &all->r8,  &all->r9}[index];
}

/*
 * A wrapper returns, or compares the result with -4096 or -4095 to set errno. It may first move the
 * result to another register.
 */
bool registers_code_forgets_arguments(const uint8_t code[CODE_BYTES])
{
	code += (code[0] & 0xfe) == 0x48 && code[1] == 0x89 && (code[2] & 0xf8) == 0xc0 ? 3 : 0;
	return STARTS_WITH(code, "\xc3") || STARTS_WITH(code, "\x48\x3d\x00\xf0\xff\xff") ||
	       STARTS_WITH(code, "\x48\x3d\x01\xf0\xff\xff");
}

/* The function may begin with endbr64, and old compilers write `rep ret`. */
bool registers_code_is_empty_function(const uint8_t code[CODE_BYTES])
{
	code += STARTS_WITH(code, "\xf3\x0f\x1e\xfa") ? 4 : 0;
	return STARTS_WITH(code, "\xc3") || STARTS_WITH(code, "\xf3\xc3");
}

#elif defined __aarch64__

const uint16_t registers_machine = EM_AARCH64;
const size_t registers_red_zone = 0;
const unsigned registers_dwarf_stack = 31;
const uint32_t registers_dwarf_preserved = 0xbff80000; /* x19 to x29, and sp */

#define STACK_POINTER sp
#define INSTRUCTION_POINTER pc
#define RETURN "\xc0\x03\x5f\xd6"

static void take_thread_pointer(struct registers *registers, uint32_t type, const void *bytes,
                                size_t size)
{
	if (type == NT_ARM_TLS && size >= sizeof registers->thread_pointer)
		memcpy(&registers->thread_pointer, bytes, sizeof registers->thread_pointer);
}

/* The C library's structure for a thread ends at the thread pointer. */
bool registers_match_handle(const struct registers *registers, uintptr_t handle)
{
	enum { LARGEST_STRUCTURE = 4096 };
	return handle && registers->thread_pointer - handle < LARGEST_STRUCTURE;
}

const size_t registers_fiber_words = 22;

/* The words are d15 to d8, the link register, the frame pointer, x28 to x19, x0 and x1. */
void registers_resume_fiber(struct registers *registers, uintptr_t top, const uintptr_t *saved)
{
	registers->general.pc = saved[8] - 1;
	registers->general.regs[29] = saved[9];
	registers->general.sp = top + registers_fiber_words * sizeof *saved;
}

unsigned registers_for_dwarf(const struct registers *registers,
                             uint64_t values[MOST_DWARF_REGISTERS])
{
	memcpy(values, &registers->general, MOST_DWARF_REGISTERS * sizeof *values);
	return MOST_DWARF_REGISTERS;
}

/*
 * The kernel has decided against repeating the call before it stops the thread, so the thread is
 * set back to the instruction `svc`.
 */
long registers_repeat_call(struct registers *registers, uintptr_t first)
{
	enum { INSTRUCTION_BYTES = 4, CALL_NUMBER = 8 };
	struct user_regs_struct *all = &registers->general;
	const long call = (long)all->regs[CALL_NUMBER];
	if (first == UINTPTR_MAX || call == SYS_close || (long)all->regs[0] != -EINTR)
		return -1;
	all->regs[0] = first;
	all->pc -= INSTRUCTION_BYTES;
	return call;
}

unsigned long long *registers_argument(struct registers *registers, int index)
{
	return &registers->general.regs[index];
}

/* A wrapper returns, or compares the result with -4096 or -4095 to set errno. */
bool registers_code_forgets_arguments(const uint8_t code[CODE_BYTES])
{
	return STARTS_WITH(code, RETURN) || STARTS_WITH(code, "\x1f\x04\x40\xb1") ||
	       STARTS_WITH(code, "\x1f\xfc\x3f\xb1");
}

/* The function may begin with `bti c`. */
bool registers_code_is_empty_function(const uint8_t code[CODE_BYTES])
{
	return STARTS_WITH(code, RETURN) || STARTS_WITH(code, "\x5f\x24\x03\xd5" RETURN);
}

#endif

uintptr_t registers_stack(const struct registers *registers)
{
	return registers->general.STACK_POINTER;
}

void registers_set_stack(struct registers *registers, uintptr_t stack)
{
	registers->general.STACK_POINTER = stack;
}

uintptr_t registers_instruction(const struct registers *registers)
{
	return registers->general.INSTRUCTION_POINTER;
}

void registers_take(struct registers *registers, uint32_t type, const void *bytes, size_t size)
{
	if (type == NT_PRSTATUS && size == sizeof registers->general)
		memcpy(&registers->general, bytes, size);
	if (type == NT_FPREGSET && size == sizeof registers->vectors)
		memcpy(&registers->vectors, bytes, size);
	take_thread_pointer(registers, type, bytes, size);
}
