enum {
	/* The largest page that Linux uses for ordinary memory. */
	PROCESSOR_PAGE = 4096,
	/* A call leaves its return address in the word below the caller's stack pointer. */
	PROCESSOR_PUSHES_RETURN_ADDRESS = 1,
	/* The frame pointer's number in DWARF. */
	PROCESSOR_FRAME_POINTER = 6,
};
