#include "locals.h"

#include "heap/debug_shapes.h"
#include "symbols/debug_info.h"

#include <dwarf.h>

enum { DEEPEST = 64, LARGEST_VARIABLE = 1 << 20 };

/* The function of one frame, at the instruction that it has got to. */
struct activation {
	struct naming *naming;
	const struct stack_frame *frame;
	const struct module *module;
	struct debug_shapes *shapes;
	Dwarf_Addr code;
	uint64_t base; /* 0 if it is unknown */
	GArray *words;
};

/* Where a variable or a piece of one is. */
struct storage {
	enum { NOWHERE, IN_MEMORY, IN_REGISTER } kind;
	uint64_t number; /* the address, or the register's value */
};

static struct storage in_register(const struct stack_frame *frame, uint64_t number)
{
	return number < MOST_DWARF_REGISTERS && registers_dwarf_preserved >> number & 1
	               ? (struct storage){IN_REGISTER, frame->registers[number]}
	               : (struct storage){0};
}

static struct storage evaluate(const struct activation *activation, const Dwarf_Op *step)
{
	if (step->atom >= DW_OP_reg0 && step->atom <= DW_OP_reg31)
		return in_register(activation->frame, (uint64_t)step->atom - DW_OP_reg0);
	if (step->atom >= DW_OP_breg0 && step->atom <= DW_OP_breg31) {
		const struct storage base =
		        in_register(activation->frame, (uint64_t)step->atom - DW_OP_breg0);
		return (struct storage){base.kind ? IN_MEMORY : NOWHERE,
		                        base.number + step->number};
	}
	if (step->atom == DW_OP_call_frame_cfa)
		return (struct storage){IN_MEMORY, activation->frame->range.end};
	return (struct storage){step->atom == DW_OP_fbreg && activation->base ? IN_MEMORY : NOWHERE,
	                        activation->base + step->number};
}

static size_t steps_of(const struct activation *activation, Dwarf_Die *entry, unsigned name,
                       Dwarf_Op **steps)
{
	Dwarf_Attribute attribute;
	size_t count;
	return dwarf_attr(entry, name, &attribute) &&
	                       dwarf_getlocation_addr(&attribute, activation->code, steps, &count,
	                                              1) == 1
	               ? count
	               : 0;
}

static void read_piece(const struct activation *activation, struct shape *shape,
                       struct storage storage, struct range piece)
{
	const struct heap *heap = activation->naming->heap;
	const size_t count = MIN(piece.end - piece.start, LARGEST_VARIABLE) / sizeof(uintptr_t);
	const uintptr_t *words = storage.kind == IN_MEMORY ? heap_words(heap, storage.number, count)
	                         : storage.kind == IN_REGISTER && count == 1 ? &storage.number
	                                                                     : NULL;
	struct place place;
	for (size_t i = 0; words && i < count; i++)
		if (blocks_locate(&heap->blocks, words[i], &place))
			g_array_append_vals(activation->words,
			                    &(struct typed_word){activation->module, shape,
			                                         piece.start + i * sizeof *words,
			                                         words[i]},
			                    1);
}

/* An optimiser may split a variable into pieces. A piece that takes several steps to find is left
 * out. */
static void read_variable(const struct activation *activation, Dwarf_Die *variable)
{
	Dwarf_Op *steps;
	Dwarf_Attribute attribute;
	Dwarf_Die type;
	Dwarf_Word size;
	const size_t count = steps_of(activation, variable, DW_AT_location, &steps);
	if (!count ||
	    !dwarf_formref_die(dwarf_attr_integrate(variable, DW_AT_type, &attribute), &type) ||
	    dwarf_aggregate_size(&type, &size) != 0)
		return;
	struct shape *shape = debug_shapes_of_entry(activation->shapes, variable);
	if (count == 1)
		read_piece(activation, shape, evaluate(activation, steps), (struct range){0, size});
	for (uint64_t i = 0, first = 0, offset = 0; i < count && steps[i].atom != DW_OP_bit_piece;
	     i++) {
		if (steps[i].atom != DW_OP_piece)
			continue;
		if (i == first + 1)
			read_piece(activation, shape, evaluate(activation, steps + first),
			           (struct range){offset, offset + steps[i].number});
		offset += steps[i].number;
		first = i + 1;
	}
}

/*
 * Until the function gets to a variable's declaration, the variable holds whatever was on the
 * stack. `lines` has the line that each inlined function has got to, the innermost first.
 */
/* NOLINTNEXTLINE(misc-no-recursion): bounded by DEEPEST */
static void read_scope(const struct activation *activation, Dwarf_Die *scope, const GArray *lines,
                       unsigned level, int depth)
{
	Dwarf_Die entry;
	for (int end = depth == DEEPEST || dwarf_child(scope, &entry); !end;
	     end = dwarf_siblingof(&entry, &entry)) {
		const int tag = dwarf_tag(&entry);
		int line;
		if (tag == DW_TAG_formal_parameter ||
		    (tag == DW_TAG_variable && dwarf_decl_line(&entry, &line) == 0 &&
		     line < g_array_index(lines, struct source_line, level).line))
			read_variable(activation, &entry);
		else if ((tag == DW_TAG_lexical_block ||
		          (tag == DW_TAG_inlined_subroutine && level)) &&
		         dwarf_haspc(&entry, activation->code) > 0)
			read_scope(activation, &entry, lines,
			           level - (tag == DW_TAG_inlined_subroutine), depth + 1);
	}
}

static void read_frame(struct activation activation, Dwfl_Module *file, struct debug_info *info,
                       uint64_t address)
{
	g_autoptr(GArray) lines = debug_info_lines(info, address);
	struct source_line *outermost = &g_array_index(lines, struct source_line, lines->len - 1);
	Dwarf_Addr bias;
	Dwarf_Op *steps;
	if (!outermost->is_described || !dwfl_module_getdwarf(file, &bias))
		return;
	activation.code = address - bias;
	activation.shapes = sources_debug_shapes(activation.naming->sources, activation.module);
	if (steps_of(&activation, &outermost->function, DW_AT_frame_base, &steps) == 1) {
		const struct storage base = evaluate(&activation, steps);
		activation.base = base.kind ? base.number : 0;
	}
	read_scope(&activation, &outermost->function, lines, lines->len - 1, 0);
}

GArray *locals_find(struct naming *naming)
{
	const struct typing_input *input = naming->input;
	GArray *words = g_array_new(FALSE, FALSE, sizeof(struct typed_word));
	g_autoptr(GHashTable) infos =
	        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)debug_info_free);
	FOR_EACH_ITEM (const struct stack_frame, frame, input->frames) {
		const struct frame call = process_frame(input->process, frame->return_address - 1);
		Dwfl_Module *file = call.module ? symbols_file(input->symbols, call.module) : NULL;
		if (file && !g_hash_table_contains(infos, file))
			g_hash_table_insert(infos, file, debug_info_new(file));
		if (file)
			read_frame((struct activation){naming, frame, call.module, .words = words},
			           file, g_hash_table_lookup(infos, file), call.address);
	}
	return words;
}
