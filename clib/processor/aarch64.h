enum {
	PROCESSOR_PAGE = 64 * 1024,
	/* A function saves it anywhere in its frame, and may sign it first. */
	PROCESSOR_PUSHES_RETURN_ADDRESS = 0,
	PROCESSOR_FRAME_POINTER = 29,
};
