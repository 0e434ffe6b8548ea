enum {
	/* The largest page that Linux uses for ordinary memory. */
	PROCESSOR_PAGE = 4096,
	/* A call leaves its return address in the word below the caller's stack pointer. */
	PROCESSOR_PUSHES_RETURN_ADDRESS = 1,
	/* The frame pointer's number in DWARF. */
	PROCESSOR_FRAME_POINTER = 6,
};

/* Whether the signal has made a system call fail. That leaves its return address in rcx. */
static inline bool processor_returns_eintr(const ucontext_t *context)
{
	const greg_t *registers = context->uc_mcontext.gregs;
	return registers[REG_RAX] == -EINTR && registers[REG_RCX] == registers[REG_RIP];
}

static inline uint64_t processor_counter(void)
{
	return __builtin_ia32_rdtsc();
}

static inline const void *processor_instruction(const ucontext_t *context)
{
	return (const void *)context->uc_mcontext.gregs[REG_RIP];
}

static inline bool processor_is_return_address(uintptr_t saved, const void *address)
{
	return saved == (uintptr_t)address;
}

/* A place in the caller's frame, the same for all its calls, from where a return address lies. */
static inline uintptr_t processor_callers_frame(const uintptr_t *return_address)
{
	return (uintptr_t)(return_address + 1);
}

/* Within a loop that waits for another thread. */
static inline void processor_relax(void)
{
	__asm__ volatile("pause");
}

/* A function of two arguments that jumps to the one which `choose` gives for them. */
#define PROCESSOR_DISPATCH(name, choose)                                                           \
	__asm__(".pushsection .text; .globl " #name "; .type " #name ", @function\n" #name ":"     \
	        ".cfi_startproc; endbr64; sub $24, %rsp; .cfi_def_cfa_offset 32;"                  \
	        "mov %rdi, (%rsp); mov %rsi, 8(%rsp); call " #choose ";"                           \
	        "mov (%rsp), %rdi; mov 8(%rsp), %rsi; add $24, %rsp; .cfi_def_cfa_offset 8;"       \
	        "jmp *%rax; .cfi_endproc; .size " #name ", . - " #name "; .popsection")
