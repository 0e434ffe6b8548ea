enum {
	PROCESSOR_PAGE = 64 * 1024,
	/* A function saves it anywhere in its frame, and may sign it first. */
	PROCESSOR_PUSHES_RETURN_ADDRESS = 0,
	PROCESSOR_FRAME_POINTER = 29,
};

static inline bool processor_returns_eintr(const ucontext_t *context)
{
	const uint32_t system_call = 0xd4000001;
	return context->uc_mcontext.regs[0] == (unsigned long long)-EINTR &&
	       ((const uint32_t *)context->uc_mcontext.pc)[-1] == system_call;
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
