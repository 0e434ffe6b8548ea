/* The registers of a stopped thread, in the form that ptrace and core files share. */
#ifndef GCLIFE_REGISTERS_H
#define GCLIFE_REGISTERS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/procfs.h>

/* It has only words, each of which may point to an object. */
struct registers {
	struct user_regs_struct general;
	elf_fpregset_t vectors;
	uintptr_t thread_pointer;
};

/* The ELF machine whose processes this build of gclife reads. */
extern const uint16_t registers_machine;
/* A function may use this many bytes below the stack pointer. */
extern const size_t registers_red_zone;
/* The number of the stack pointer in DWARF. */
extern const unsigned registers_dwarf_stack;
/* A bit for each register that a call preserves, by its number in DWARF. */
extern const uint32_t registers_dwarf_preserved;

uintptr_t registers_stack(const struct registers *registers);
void registers_set_stack(struct registers *registers, uintptr_t stack);
uintptr_t registers_instruction(const struct registers *registers);
/* Takes the contents of an ELF note or a register set, such as NT_FPREGSET. It ignores others. */
void registers_take(struct registers *registers, uint32_t type, const void *bytes, size_t size);
/* Whether `handle` may be the pthread_t of the thread. */
bool registers_match_handle(const struct registers *registers, uintptr_t handle);

/* Crystal saves this many words at the top of a fiber's stack as it suspends the fiber. */
extern const size_t registers_fiber_words;
/* Sets the registers that unwinding needs from those words, as if within the suspending call. */
void registers_resume_fiber(struct registers *registers, uintptr_t top, const uintptr_t *saved);

enum { MOST_DWARF_REGISTERS = 32 };
/* Copies the general registers in the order of their numbers in DWARF, and returns their count. */
unsigned registers_for_dwarf(const struct registers *registers,
                             uint64_t values[MOST_DWARF_REGISTERS]);

/*
 * If the stop made the thread's system call fail with EINTR, this changes the registers so that the
 * call is made again, and returns its number. Otherwise it returns -1. `first` is the call's first
 * argument, which some processors overwrite with the result.
 */
long registers_repeat_call(struct registers *registers, uintptr_t first);
/* Returns the register that has an argument of a system call, from 0 to 5. */
unsigned long long *registers_argument(struct registers *registers, int index);

enum { CODE_BYTES = 16 };

/*
 * Whether the code that follows a system call is that of a C library's wrapper, which never reads
 * the call's arguments again.
 */
bool registers_code_forgets_arguments(const uint8_t code[CODE_BYTES]);
/* Whether the code is that of a function which returns at once. */
bool registers_code_is_empty_function(const uint8_t code[CODE_BYTES]);

#endif
