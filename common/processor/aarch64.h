/* The definitions for aarch64. x86_64.h documents what the names mean. */
enum {
	PROCESSOR_PAGE = 64 * 1024,
	/* A function saves its return address anywhere in its frame, and may sign it first. */
	PROCESSOR_PUSHES_RETURN_ADDRESS = 0,
	PROCESSOR_FRAME_POINTER = 29,
	PROCESSOR_RETURN_ADDRESS = 30,
	PROCESSOR_STACK_POINTER = 31,
	PROCESSOR_REGISTERS = 32,
	PROCESSOR_CALLEE_SAVED = 0x7ff << 19,
	PROCESSOR_RED_ZONE = 0,
	PROCESSOR_ADDRESS_BITS = 52,
	PROCESSOR_LONGEST_CALL = 4,
	PROCESSOR_CONTEXT_AT = sizeof(siginfo_t),
	PROCESSOR_INSTRUCTION_OFFSET = offsetof(ucontext_t, uc_mcontext.pc),
};

/* mov x8, SYS_rt_sigreturn; svc 0 */
#define PROCESSOR_SIGNAL_RETURN                                                                    \
	{                                                                                          \
		0x68, 0x11, 0x80, 0xd2, 0x01, 0, 0, 0xd4                                           \
	}

/* In a ucontext_t, the stack pointer follows x30. */
static inline size_t processor_register_offset(unsigned number)
{
	return offsetof(ucontext_t, uc_mcontext.regs) + number * sizeof(uint64_t);
}

/* A call is bl, or blr with or without pointer authentication. */
static inline bool processor_ends_in_call(const uint8_t code[PROCESSOR_LONGEST_CALL])
{
	uint32_t word;
	__builtin_memcpy(&word, code, sizeof word);
	return (word & 0xfc000000) == 0x94000000 || (word & 0xfefff000) == 0xd63f0000;
}

/* The instruction is xpaclri. It strips a signature, and does nothing on older processors. */
static inline uintptr_t processor_code_address(uintptr_t saved)
{
	register uintptr_t address __asm__("x30") = saved;
	__asm__("hint 7" : "+r"(address));
	return address;
}

static inline bool processor_returns_eintr(const ucontext_t *context)
{
	const uint32_t system_call = 0xd4000001;
	return context->uc_mcontext.regs[0] == (unsigned long long)-EINTR &&
	       ((const uint32_t *)context->uc_mcontext.pc)[-1] == system_call;
}

/* Returns the result, or a negated error number. */
static inline long processor_system_call(long number, const long words[6])
{
	register long x0 __asm__("x0") = words[0], x1 __asm__("x1") = words[1],
	                 x2 __asm__("x2") = words[2], x3 __asm__("x3") = words[3],
	                 x4 __asm__("x4") = words[4], x5 __asm__("x5") = words[5],
	                 x8 __asm__("x8") = number;
	__asm__ volatile("svc 0"
	                 : "+r"(x0)
	                 : "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5), "r"(x8)
	                 : "memory");
	return x0;
}

static inline uint64_t processor_counter(void)
{
	uint64_t count;
	__asm__ volatile("mrs %0, cntvct_el0" : "=r"(count));
	return count;
}

static inline const void *processor_instruction(const ucontext_t *context)
{
	return (const void *)context->uc_mcontext.pc;
}

/* There is no red zone below the stack pointer. */
static inline uintptr_t processor_stack_in_use(const ucontext_t *context)
{
	return context->uc_mcontext.sp;
}

/* The signature is in the bits above the address. */
static inline bool processor_is_return_address(uintptr_t saved, const void *address)
{
	return (saved ^ (uintptr_t)address) << 16 == 0;
}

/* The caller's frame pointer lies before the return address, unless the build has left it out. */
static inline uintptr_t processor_callers_frame(const uintptr_t *return_address)
{
	enum { LARGEST_FRAME = 8 << 20 };
	const uintptr_t here = (uintptr_t)(return_address + 1);
	return return_address[-1] - here < LARGEST_FRAME ? return_address[-1] : here;
}

/* The instruction is only a hint to the processor. */
static inline void processor_relax(void)
{
	__asm__ volatile("yield");
}

/* Here the function may have up to eight integer arguments. */
#define PROCESSOR_DISPATCH(name, choose)                                                           \
	__asm__(".pushsection .text; .balign 4; .globl " #name "; .type " #name                    \
	        ", %function\n" #name ": .cfi_startproc; hint 34; stp x29, x30, [sp, -80]!;"       \
	        ".cfi_def_cfa_offset 80; .cfi_offset 29, -80; .cfi_offset 30, -72;"                \
	        "stp x0, x1, [sp, 16]; stp x2, x3, [sp, 32]; stp x4, x5, [sp, 48];"                \
	        "stp x6, x7, [sp, 64]; bl " #choose "; mov x16, x0; ldp x0, x1, [sp, 16];"         \
	        "ldp x2, x3, [sp, 32]; ldp x4, x5, [sp, 48]; ldp x6, x7, [sp, 64];"                \
	        "ldp x29, x30, [sp], 80; .cfi_def_cfa_offset 0; .cfi_restore 29; .cfi_restore 30;" \
	        "br x16; .cfi_endproc; .size " #name ", . - " #name "; .popsection")

/* x29 holds the old stack pointer during the call. */
#define PROCESSOR_CALL_ON_STACK(name)                                                              \
	__asm__(".pushsection .text; .balign 4; .type " #name ", %function\n" #name ":"            \
	        ".cfi_startproc; hint 34; stp x29, x30, [sp, -16]!; .cfi_def_cfa_offset 16;"       \
	        ".cfi_offset 29, -16; .cfi_offset 30, -8; mov x29, sp; .cfi_def_cfa_register 29;"  \
	        "mov sp, x2; blr x1; mov sp, x29; .cfi_def_cfa_register 31;"                       \
	        "ldp x29, x30, [sp], 16; .cfi_def_cfa_offset 0; .cfi_restore 29; .cfi_restore 30;" \
	        "ret; .cfi_endproc; .size " #name ", . - " #name "; .popsection")

/* The instruction that selects the system call seccomp: mov x8, #277. */
#define PROCESSOR_SELECTS_SECCOMP "\xa8\x22\x80\xd2"
