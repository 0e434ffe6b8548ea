enum {
	/* The largest page that Linux uses for ordinary memory. */
	PROCESSOR_PAGE = 4096,
	/* A call leaves its return address in the word below the caller's stack pointer. */
	PROCESSOR_PUSHES_RETURN_ADDRESS = 1,
	/* The frame pointer's number in DWARF. */
	PROCESSOR_FRAME_POINTER = 6,
};

static inline bool processor_is_return_address(uintptr_t saved, const void *address)
{
	return saved == (uintptr_t)address;
}

/* A place in the caller's frame, the same for all its calls, from where a return address lies. */
static inline uintptr_t processor_callers_frame(const uintptr_t *return_address)
{
	return (uintptr_t)(return_address + 1);
}
