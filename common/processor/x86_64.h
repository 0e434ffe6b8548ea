enum {
	/* The largest page that Linux uses for ordinary memory. */
	PROCESSOR_PAGE = 4096,
	/* A call leaves its return address in the word below the caller's stack pointer. */
	PROCESSOR_PUSHES_RETURN_ADDRESS = 1,
	/* Registers, by their numbers in DWARF. */
	PROCESSOR_FRAME_POINTER = 6,
	PROCESSOR_STACK_POINTER = 7,
	PROCESSOR_RETURN_ADDRESS = 16,
	PROCESSOR_REGISTERS = 17,
	/* A bit for each register that a function must restore: rbx, rbp, and r12 to r15. */
	PROCESSOR_CALLEE_SAVED = 1 << 3 | 1 << 6 | 0xf << 12,
	/* A function may use this many bytes below its stack pointer. */
	PROCESSOR_RED_ZONE = 128,
	/* No address in a program has more bits than this. */
	PROCESSOR_ADDRESS_BITS = 56,
	/* The length of the longest call instruction, in bytes and without prefixes. */
	PROCESSOR_LONGEST_CALL = 7,
	/* The offset of the ucontext_t from the stack pointer, once a handler has returned. */
	PROCESSOR_CONTEXT_AT = 0,
	PROCESSOR_INSTRUCTION_OFFSET = offsetof(ucontext_t, uc_mcontext.gregs[REG_RIP]),
};

/* The code to which a signal handler returns: mov $SYS_rt_sigreturn, %rax; syscall. */
#define PROCESSOR_SIGNAL_RETURN                                                                    \
	{                                                                                          \
		0x48, 0xc7, 0xc0, 0x0f, 0, 0, 0, 0x0f, 0x05                                        \
	}

/* Returns the offset in a ucontext_t of the register with this number in DWARF. */
static inline size_t processor_register_offset(unsigned number)
{
	static const uint8_t indexes[PROCESSOR_REGISTERS] = {
	        REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_R8,
	        REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
	return offsetof(ucontext_t, uc_mcontext.gregs) + indexes[number] * sizeof(greg_t);
}

/* Returns the length of an indirect call, given its ModRM byte and the byte after that. */
static inline int processor_indirect_length(uint8_t modrm, uint8_t sib)
{
	const int mode = modrm >> 6, has_sib = mode != 3 && (modrm & 7) == 4;
	const bool has_no_base = mode == 0 && ((has_sib ? sib : modrm) & 7) == 5;
	return 2 + has_sib + (mode == 1 ? 1 : mode == 2 || has_no_base ? 4 : 0);
}

/*
 * Whether these bytes end in a call instruction. A direct call is 0xe8 and four bytes. An indirect
 * call is 0xff, with 2 in the middle field of ModRM.
 */
static inline bool processor_ends_in_call(const uint8_t code[PROCESSOR_LONGEST_CALL])
{
	const uint8_t *end = code + PROCESSOR_LONGEST_CALL;
	for (int length = 2; length <= PROCESSOR_LONGEST_CALL; length++) {
		const uint8_t *call = end - length;
		if (call[0] == 0xff && (call[1] >> 3 & 7) == 2 &&
		    processor_indirect_length(call[1], length > 2 ? call[2] : 0) == length)
			return true;
	}
	return end[-5] == 0xe8;
}

/* Turns a return address, as a function has saved it, into a plain address of code. */
static inline uintptr_t processor_code_address(uintptr_t saved)
{
	return saved;
}

/* Whether the signal made a system call fail. A system call leaves its return address in rcx. */
static inline bool processor_returns_eintr(const ucontext_t *context)
{
	const greg_t *registers = context->uc_mcontext.gregs;
	return registers[REG_RAX] == -EINTR && registers[REG_RCX] == registers[REG_RIP];
}

/* Makes a system call. Returns its result, or a negated error number. */
static inline long processor_system_call(long number, const long words[6])
{
	register long fourth __asm__("r10") = words[3], fifth __asm__("r8") = words[4],
	                     sixth __asm__("r9") = words[5];
	__asm__ volatile("syscall"
	                 : "+a"(number)
	                 : "D"(words[0]), "S"(words[1]), "d"(words[2]), "r"(fourth), "r"(fifth),
	                   "r"(sixth)
	                 : "rcx", "r11", "memory");
	return number;
}

/* Reads the processor's time counter. */
static inline uint64_t processor_counter(void)
{
	return __builtin_ia32_rdtsc();
}

/* Returns the instruction that a signal has interrupted. */
static inline const void *processor_instruction(const ucontext_t *context)
{
	return (const void *)context->uc_mcontext.gregs[REG_RIP];
}

/* Returns the lowest stack address that the interrupted code may be using, with its red zone. */
static inline uintptr_t processor_stack_in_use(const ucontext_t *context)
{
	return (uintptr_t)context->uc_mcontext.gregs[REG_RSP] - PROCESSOR_RED_ZONE;
}

/* Whether a word on the stack is the saved form of this return address. */
static inline bool processor_is_return_address(uintptr_t saved, const void *address)
{
	return saved == (uintptr_t)address;
}

/*
 * Given where a return address is saved, returns an address that identifies the caller's frame. The
 * result is the same for all calls that the frame makes.
 */
static inline uintptr_t processor_callers_frame(const uintptr_t *return_address)
{
	return (uintptr_t)(return_address + 1);
}

/* Call this in each round of a loop that waits for another thread. */
static inline void processor_relax(void)
{
	__asm__ volatile("pause");
}

/*
 * Defines the function `name`, of up to six integer arguments. It passes them to `choose`, and then
 * jumps with the same arguments to the function that `choose` returns.
 */
#define PROCESSOR_DISPATCH(name, choose)                                                           \
	__asm__(".pushsection .text; .globl " #name "; .type " #name ", @function\n" #name ":"     \
	        ".cfi_startproc; endbr64; sub $56, %rsp; .cfi_def_cfa_offset 64;"                  \
	        "mov %rdi, (%rsp); mov %rsi, 8(%rsp); mov %rdx, 16(%rsp); mov %rcx, 24(%rsp);"     \
	        "mov %r8, 32(%rsp); mov %r9, 40(%rsp); call " #choose ";"                          \
	        "mov (%rsp), %rdi; mov 8(%rsp), %rsi; mov 16(%rsp), %rdx; mov 24(%rsp), %rcx;"     \
	        "mov 32(%rsp), %r8; mov 40(%rsp), %r9; add $56, %rsp; .cfi_def_cfa_offset 8;"      \
	        "jmp *%rax; .cfi_endproc; .size " #name ", . - " #name "; .popsection")

/*
 * Defines void name(void *data, void (*function)(void *data), void *top), which calls
 * function(data) on the stack that starts at `top`.
 */
#define PROCESSOR_CALL_ON_STACK(name)                                                              \
	__asm__(".pushsection .text; .type " #name ", @function\n" #name ":"                       \
	        ".cfi_startproc; endbr64; push %rbp; .cfi_def_cfa_offset 16; .cfi_offset 6, -16;"  \
	        "mov %rsp, %rbp; .cfi_def_cfa_register 6; mov %rdx, %rsp; call *%rsi;"             \
	        "leave; .cfi_def_cfa 7, 8; ret; .cfi_endproc; .size " #name ", . - " #name         \
	        "; .popsection")

/* The instruction that selects the system call seccomp: mov $317, %eax. */
#define PROCESSOR_SELECTS_SECCOMP "\xb8\x3d\x01\x00\x00"
