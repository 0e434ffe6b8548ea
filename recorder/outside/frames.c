#include "frames.h"

#include "file_digest.h"

#include <elfutils/libdwfl.h>

enum { MOST_FRAMES = 1000 };

struct unwinding {
	const struct heap *heap;
	const struct image_thread *thread;
	GArray *frames;
	struct stack_frame inner; /* the frame whose end is not yet known */
	unsigned depth;
};

static pid_t next_thread(G_GNUC_UNUSED Dwfl *session, G_GNUC_UNUSED void *data,
                         G_GNUC_UNUSED void **thread)
{
	return 0;
}

static bool get_thread(G_GNUC_UNUSED Dwfl *session, G_GNUC_UNUSED pid_t id, void *data,
                       void **thread)
{
	*thread = data;
	return true;
}

static bool read_word(G_GNUC_UNUSED Dwfl *session, Dwarf_Addr address, Dwarf_Word *word, void *data)
{
	const uintptr_t *copy = heap_words(((struct unwinding *)data)->heap, address, 1);
	if (copy)
		*word = *copy;
	return copy;
}

static bool set_registers(Dwfl_Thread *thread, void *data)
{
	const struct registers *registers = &((struct unwinding *)data)->thread->registers;
	uint64_t values[MOST_DWARF_REGISTERS];
	const unsigned count = registers_for_dwarf(registers, values);
	dwfl_thread_state_register_pc(thread, registers_instruction(registers));
	return dwfl_thread_state_registers(thread, 0, count, values);
}

static bool is_shown(const struct heap *heap, uintptr_t code)
{
	const struct loaded_module *module = modules_at(heap->modules, code);
	return module && !MODULE_IS_NAMED(module, "libc.so", "ld-musl", "libgc.", "libgclife");
}

/* The innermost frame has no return address, so the byte after its instruction stands for one. */
static int take_frame(Dwfl_Frame *frame, void *data)
{
	struct unwinding *unwinding = data;
	Dwarf_Addr code;
	Dwarf_Word stack;
	bool is_innermost;
	if (!dwfl_frame_pc(frame, &code, &is_innermost) ||
	    dwfl_frame_reg(frame, registers_dwarf_stack, &stack) != 0)
		return DWARF_CB_ABORT;
	unwinding->inner.range.end = stack;
	if (unwinding->depth && stack > unwinding->inner.range.start &&
	    is_shown(unwinding->heap, unwinding->inner.return_address))
		g_array_append_val(unwinding->frames, unwinding->inner);
	unwinding->inner.range.start = stack - (unwinding->depth ? 0 : registers_red_zone);
	unwinding->inner.return_address = code + is_innermost;
	unwinding->inner.thread = unwinding->thread->id;
	/* A register that the callee did not save keeps its value, though libdw may not know it. */
	for (unsigned i = 0; i < MOST_DWARF_REGISTERS; i++) {
		Dwarf_Word value;
		if (dwfl_frame_reg(frame, i, &value) == 0)
			unwinding->inner.registers[i] = value;
	}
	return ++unwinding->depth < MOST_FRAMES ? DWARF_CB_OK : DWARF_CB_ABORT;
}

static int find_no_debug_file(G_GNUC_UNUSED Dwfl_Module *module, G_GNUC_UNUSED void **data,
                              G_GNUC_UNUSED const char *name, G_GNUC_UNUSED Dwarf_Addr base,
                              G_GNUC_UNUSED const char *file, G_GNUC_UNUSED const char *link,
                              G_GNUC_UNUSED GElf_Word checksum, G_GNUC_UNUSED char **found)
{
	return -1;
}

GArray *frames_find(const struct heap *heap, const struct process *process)
{
	static const Dwfl_Callbacks files = {.find_debuginfo = find_no_debug_file};
	static const Dwfl_Thread_Callbacks threads = {.next_thread = next_thread,
	                                              .get_thread = get_thread,
	                                              .memory_read = read_word,
	                                              .set_initial_registers = set_registers};
	struct unwinding unwinding = {
	        heap, .frames = g_array_new(FALSE, FALSE, sizeof(struct stack_frame))};
	Dwfl *session = dwfl_begin(&files);
	FOR_EACH (const struct module, module, process->modules)
		if (module->digest != DIGEST_REPLACED)
			dwfl_report_elf(session, module->path, module->path, -1, module->bias,
			                true);
	dwfl_report_end(session, NULL, NULL);
	const bool is_attached =
	        dwfl_attach_state(session, NULL, heap->image->pid, &threads, &unwinding);
	FOR_EACH_ITEM (const struct image_thread, thread, heap->image->threads) {
		unwinding.thread = thread;
		unwinding.depth = 0;
		if (is_attached && !thread->was_left_running)
			dwfl_getthread_frames(session, (pid_t)thread->id, take_frame, &unwinding);
	}
	dwfl_end(session);
	return unwinding.frames;
}
