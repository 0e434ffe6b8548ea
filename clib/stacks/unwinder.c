#include "unwinder.h"

#include "base/memory.h"
#include "cfi_walk.h"
#include "libgc/libgc.h"

_Atomic uint64_t *unwind_rules;
_Atomic uint16_t unwind_guesses[1 << GUESS_BITS];
_Atomic uint32_t unwind_large_sizes[NO_FRAME - FIRST_LARGE];

enum {
	RULE_COUNT = 1 << 16,
	WORD = sizeof(uintptr_t),
	/* The limit includes the frames of gclife and libgc, which a capture leaves out. */
	MOST_STEPS = 4 * MAX_STACK_DEPTH,
};

struct walk {
	struct stack_capture *capture;
	unwind_test *is_last; /* may be null */
};

void unwind_start(void)
{
	struct region region = {0};
	if (!unwind_rules && region_reserve(&region, RULE_COUNT * sizeof *unwind_rules))
		unwind_rules = region.start;
}

void unwind_forget_all(void)
{
	for (size_t i = 0; unwind_rules && i < RULE_COUNT; i++)
		if (PEEK(unwind_rules[i]))
			POKE(unwind_rules[i], 0);
}

void unwind_put_in_pair(_Atomic uint64_t *slots, uint64_t word)
{
	static _Atomic unsigned evictions;
	const int slot = !PEEK(slots[0]) ? 0 : !PEEK(slots[1]) ? 1 : evictions++ % 3 == 0;
	POKE(slots[slot], word);
}

static void remember(uintptr_t address, size_t size, unsigned save)
{
	unsigned known;
	if (unwind_rules && !(address >> (64 - RULE_BITS)) && !unwind_find_rule(address, &known))
		unwind_put_in_pair(unwind_slots_of(address),
		                   (uint64_t)address << RULE_BITS | size << SAVE_BITS | save);
}

static void remember_size(uintptr_t address, uint32_t size, unsigned save)
{
	if (size < FIRST_LARGE) {
		remember(address, size, save);
		return;
	}
	for (size_t code = FIRST_LARGE; code < NO_FRAME; code++) {
		uint32_t known = 0;
		if (atomic_compare_exchange_strong(&unwind_large_sizes[code - FIRST_LARGE], &known,
		                                   size) ||
		    known == size) {
			atomic_thread_fence(memory_order_release);
			remember(address, code, save);
			return;
		}
	}
}

/* Returns a rule's second field, for a frame whose last word is its return address. */
static unsigned where_pointer_went(const struct cfi_row *row)
{
	const int32_t offset = row->operands[PROCESSOR_FRAME_POINTER], save = -(offset / WORD) - 1;
	if (row->places[PROCESSOR_FRAME_POINTER] == CFI_UNCHANGED)
		return POINTER_KEPT;
	return row->places[PROCESSOR_FRAME_POINTER] == CFI_AT_OFFSET && offset % WORD == 0 &&
	                       save > POINTER_KEPT && save < POINTER_UNKNOWN &&
	                       offset >= -row->cfa_offset
	               ? (unsigned)save
	               : POINTER_UNKNOWN;
}

/* On a processor whose calls push the return address, the row alone gives the rule. */
static void learn_from_row(uintptr_t address, const struct cfi_row *row)
{
	if (row->operands[PROCESSOR_RETURN_ADDRESS] != -WORD || row->cfa_offset <= 0 ||
	    row->cfa_offset % WORD)
		return;
	const unsigned save = where_pointer_went(row);
	if (row->cfa_register == PROCESSOR_STACK_POINTER)
		remember_size(address, (uint32_t)row->cfa_offset / WORD, save);
	else if (row->cfa_register == PROCESSOR_FRAME_POINTER && row->cfa_offset == 2 * WORD &&
	         save == 1)
		remember(address, 0, save);
}

/*
 * On other processors there is only one rule: the frame pointer points to a record of the caller's
 * frame pointer and the return address. It applies if the tables put that record at the same place.
 */
static void learn_from_record(const struct cfi_frame *frame, const struct cfi_frame *caller,
                              const struct cfi_row *row)
{
	const int32_t offset = row->operands[PROCESSOR_FRAME_POINTER];
	if (row->places[PROCESSOR_FRAME_POINTER] == CFI_AT_OFFSET &&
	    row->operands[PROCESSOR_RETURN_ADDRESS] - WORD == offset &&
	    frame->registers[PROCESSOR_FRAME_POINTER] ==
	            caller->registers[PROCESSOR_STACK_POINTER] + (uintptr_t)offset)
		remember(frame->address, 0, 1);
}

static bool step_and_learn(struct cfi_frame *frame, const struct cfi *cfi, struct span *proved)
{
	const struct cfi_row *row = &cfi->row;
	const bool is_plain = !frame->is_interrupted && !row->cfa_is_expression &&
	                      row->places[PROCESSOR_RETURN_ADDRESS] == CFI_AT_OFFSET &&
	                      row->places[PROCESSOR_STACK_POINTER] == CFI_UNCHANGED;
	const struct cfi_frame callee = *frame;
	const bool has_caller = cfi_step(frame, cfi, proved);
	if (is_plain && PROCESSOR_PUSHES_RETURN_ADDRESS)
		learn_from_row(callee.address, row);
	else if (is_plain && has_caller)
		learn_from_record(&callee, frame, row);
	return has_caller;
}

static void learn_end(const struct cfi_frame *frame, enum cfi_kind kind)
{
	if (!frame->is_interrupted && kind != CFI_DESCRIBED && kind != CFI_SIGNAL_RETURN)
		remember(frame->address,
		         kind == CFI_OUTERMOST  ? OUTERMOST
		         : kind == CFI_NO_FRAME ? NO_FRAME
		                                : NO_TABLE,
		         POINTER_UNKNOWN);
}

static bool visit_frames(struct cfi_frame *frame, bool learns, unwind_visitor *visit, void *data)
{
	struct span proved = {0};
	for (int steps = 0; steps < MOST_STEPS; steps++) {
		struct cfi cfi;
		const enum cfi_kind kind = cfi_examine(frame, &cfi);
		if (learns)
			learn_end(frame, kind);
		if (kind == CFI_NO_FRAME)
			return false;
		const struct visited_frame visited = {frame->address,
		                                      frame->registers[PROCESSOR_STACK_POINTER],
		                                      frame->is_interrupted, frame->known};
		const bool has_caller = kind == CFI_SIGNAL_RETURN
		                                ? cfi_step_over_signal(frame, &proved)
		                                : kind == CFI_DESCRIBED &&
		                                          (learns ? step_and_learn
		                                                  : cfi_step)(frame, &cfi, &proved);
		if (!visit(&visited, data) || !has_caller)
			return kind == CFI_OUTERMOST;
	}
	return false;
}

/* Walks from the caller of the function into which this one is inlined. */
static inline __attribute__((always_inline)) bool
visit_from_caller(bool learns, unwind_visitor *visit, void *data)
{
	struct cfi_frame frame = {(uintptr_t)CALLER,
	                          .known = UINT64_C(1) << PROCESSOR_STACK_POINTER |
	                                   UINT64_C(1) << PROCESSOR_FRAME_POINTER};
	frame.registers[PROCESSOR_STACK_POINTER] = (uintptr_t)__builtin_dwarf_cfa();
	frame.registers[PROCESSOR_FRAME_POINTER] = *(const uintptr_t *)FRAME;
	return visit_frames(&frame, learns, visit, data);
}

__attribute__((noinline)) bool unwind_visit(unwind_visitor *visit, void *data)
{
	return visit_from_caller(true, visit, data);
}

bool unwind_visit_from(uintptr_t instruction, uintptr_t stack, unwind_visitor *visit, void *data)
{
	struct cfi_frame frame = {instruction, true,
	                          .known = UINT64_C(1) << PROCESSOR_STACK_POINTER};
	frame.registers[PROCESSOR_STACK_POINTER] = stack;
	return visit_frames(&frame, true, visit, data);
}

static bool stop(__attribute__((unused)) const struct visited_frame *frame,
                 __attribute__((unused)) void *data)
{
	return false;
}

void unwind_learn_rule(const struct return_frame *frame)
{
	struct cfi_frame start = {frame->address, .known = UINT64_C(1) << PROCESSOR_STACK_POINTER |
	                                                   (uint64_t)(frame->pointer != NULL)
	                                                           << PROCESSOR_FRAME_POINTER};
	start.registers[PROCESSOR_STACK_POINTER] = (uintptr_t)frame->stack;
	start.registers[PROCESSOR_FRAME_POINTER] = (uintptr_t)frame->pointer;
	visit_frames(&start, true, stop, NULL);
}

/* Adds a frame to the capture, and returns whether the walk should go on. */
static inline bool note(struct walk *walk, uintptr_t address)
{
	struct stack_capture *capture = walk->capture;
	if (!capture->depth &&
	    (runtime_contains((const void *)address) || libgc_contains((const void *)address)))
		return true;
	capture->frames[capture->depth++] = address;
	return capture->depth < MAX_STACK_DEPTH && !(walk->is_last && walk->is_last(address));
}

static bool note_visited(const struct visited_frame *frame, void *data)
{
	struct walk *walk = data;
	if (frame->is_interrupted && !walk->capture->interrupted)
		walk->capture->interrupted = walk->capture->depth;
	return note(walk, frame->address);
}

/* Returns false if a frame has no rule, or its rule does not apply. */
static bool walk_by_rules(struct walk *walk, struct return_frame frame)
{
	unsigned rule;
	while (unwind_find_rule(frame.address, &rule)) {
		if (rule >> SAVE_BITS == NO_FRAME || !note(walk, frame.address) ||
		    unwind_rule_ends(rule)) {
			walk->capture->is_cut = rule >> SAVE_BITS != OUTERMOST;
			return true;
		}
		if (!unwind_step(&frame, rule))
			break;
	}
	return false;
}

void unwind_stack_from(struct stack_capture *capture, const uintptr_t *own, unwind_test *is_last)
{
	struct walk walk = {capture, is_last};
	capture->depth = capture->interrupted = 0;
	if (!walk_by_rules(&walk, unwind_first_frame(own))) {
		capture->depth = 0;
		capture->is_cut = !unwind_visit(note_visited, &walk);
	}
	/* A stack of the full depth counts as cut, since a deeper one may have the same frames. */
	capture->is_cut |= capture->depth == MAX_STACK_DEPTH;
}

__attribute__((noinline)) void unwind_stack(struct stack_capture *capture)
{
	capture->depth = capture->interrupted = 0;
	const bool has_ended =
	        visit_from_caller(false, note_visited, &(struct walk){capture, NULL});
	capture->is_cut = !has_ended || capture->depth == MAX_STACK_DEPTH;
}
