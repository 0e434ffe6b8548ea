#include "frames.h"

#include "recorder/names/held_files.h"

#include <elfutils/libdwfl.h>
#include <unistd.h>

enum { MOST_FRAMES = 1000 };

struct unwinding {
	const struct heap *heap;
	Dwfl *session; /* null if no stack can be unwound */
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

struct unwinding *frames_begin(const struct heap *heap, const struct process *process)
{
	static const Dwfl_Callbacks files = {.find_debuginfo = find_no_debug_file};
	static const Dwfl_Thread_Callbacks threads = {.next_thread = next_thread,
	                                              .get_thread = get_thread,
	                                              .memory_read = read_word,
	                                              .set_initial_registers = set_registers};
	struct unwinding *unwinding =
	        g_memdup2(&(struct unwinding){.heap = heap}, sizeof *unwinding);
	Dwfl *session = dwfl_begin(&files);
	FOR_EACH (const struct module, module, process->modules) {
		const int file = held_files_open(module);
		if (file >= 0 &&
		    !dwfl_report_elf(session, module->path, module->path, file, module->bias, true))
			close(file);
	}
	dwfl_report_end(session, NULL, NULL);
	if (dwfl_attach_state(session, NULL, heap->image->pid, &threads, unwinding))
		unwinding->session = session;
	else
		dwfl_end(session);
	return unwinding;
}

void frames_end(struct unwinding *unwinding)
{
	dwfl_end(unwinding->session);
	g_free(unwinding);
}

static void append_frames(struct unwinding *unwinding, const struct image_thread *thread,
                          GArray *frames)
{
	unwinding->thread = thread;
	unwinding->frames = frames;
	unwinding->depth = 0;
	if (unwinding->session && !thread->was_left_running)
		dwfl_getthread_frames(unwinding->session, (pid_t)thread->id, take_frame, unwinding);
	unwinding->thread = NULL;
}

GArray *frames_find(const struct heap *heap, const struct process *process)
{
	struct unwinding *unwinding = frames_begin(heap, process);
	GArray *frames = g_array_new(FALSE, FALSE, sizeof(struct stack_frame));
	FOR_EACH_ITEM (const struct image_thread, thread, heap->image->threads)
		append_frames(unwinding, thread, frames);
	frames_end(unwinding);
	return frames;
}

GArray *frames_of_fiber(struct unwinding *unwinding, uintptr_t top)
{
	GArray *frames = g_array_new(FALSE, FALSE, sizeof(struct stack_frame));
	const uintptr_t *saved = heap_words(unwinding->heap, top, registers_fiber_words);
	struct image_thread fiber = {.id = (uint32_t)unwinding->heap->image->own_pid};
	if (saved) {
		registers_resume_fiber(&fiber.registers, top, saved);
		append_frames(unwinding, &fiber, frames);
	}
	return frames;
}
