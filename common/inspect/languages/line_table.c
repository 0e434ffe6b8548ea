#include "line_table.h"

#include <string.h>

enum { EXTENDED, COPY, ADVANCE_PC, ADVANCE_LINE, SET_FILE, CONST_ADD_PC = 8, FIXED_ADVANCE_PC };
enum { SET_ADDRESS = 2 };

struct input {
	const uint8_t *at, *end;
	bool failed;
};

struct program {
	unsigned instruction_size, line_range, first_special;
	int line_base;
	const uint8_t *argument_counts; /* of the standard opcodes, from 1 */
};

static const uint8_t *take_bytes(struct input *in, uint64_t count)
{
	if ((in->failed |= count > (uint64_t)(in->end - in->at)))
		return NULL;
	in->at += count;
	return in->at - count;
}

static uint64_t take_fixed(struct input *in, size_t size)
{
	const uint8_t *bytes = take_bytes(in, size);
	uint64_t value = 0;
	while (bytes && size--)
		value = value << 8 | bytes[size];
	return value;
}

static uint64_t take_leb128(struct input *in, bool is_signed)
{
	uint64_t value = 0, byte = 0x80;
	unsigned shift = 0;
	for (; byte & 0x80 && shift < 64; shift += 7)
		value |= ((byte = take_fixed(in, 1)) & 0x7f) << shift;
	return is_signed && byte & 0x40 && shift < 64 ? value | UINT64_MAX << shift : value;
}

/* Returns null at the empty string that ends a list. */
static const char *take_string(struct input *in)
{
	const uint8_t *end = memchr(in->at, 0, (size_t)(in->end - in->at));
	const char *text =
	        (const char *)take_bytes(in, end ? (uint64_t)(end - in->at) + 1 : UINT64_MAX);
	return text && *text ? text : NULL;
}

static bool read_header(struct input *in, struct program *program, struct line_table *table)
{
	take_fixed(in, 4); /* the table's length */
	const uint64_t version = take_fixed(in, 2);
	take_fixed(in, 4); /* the header's length */
	program->instruction_size = (unsigned)take_fixed(in, 1);
	take_fixed(in, 1); /* whether rows are statements */
	program->line_base = (int)(take_fixed(in, 1) ^ 0x80) - 0x80;
	program->line_range = (unsigned)take_fixed(in, 1);
	program->first_special = (unsigned)take_fixed(in, 1);
	program->argument_counts = take_bytes(in, (uint64_t)program->first_special - 1);
	if (in->failed || version != 2 || !program->line_range || take_string(in))
		return false;
	for (const char *file; (file = take_string(in)); table->file_count++) {
		if (table->files)
			table->files[table->file_count] = file;
		for (int i = 0; i < 3; i++) /* its folder, time and size */
			take_leb128(in, false);
	}
	return !in->failed;
}

static void run_extended(struct input *in, struct line_row *row)
{
	const uint64_t length = take_leb128(in, false);
	const uint8_t *bytes = take_bytes(in, length);
	if (bytes && length > sizeof row->offset && *bytes == SET_ADDRESS)
		row->offset = (uint32_t)take_fixed(
		        &(struct input){bytes + 1, bytes + length, false}, sizeof row->offset);
}

/* Runs one opcode, and returns whether it completes a row. */
static bool run(struct input *in, const struct program *program, struct line_row *row)
{
	const unsigned opcode = (unsigned)take_fixed(in, 1), size = program->instruction_size;
	if (opcode >= program->first_special) {
		const unsigned special = opcode - program->first_special;
		row->offset += special / program->line_range * size;
		row->line += (unsigned)program->line_base + special % program->line_range;
		return true;
	}
	if (opcode == EXTENDED)
		run_extended(in, row);
	else if (opcode == ADVANCE_PC)
		row->offset += (uint32_t)take_leb128(in, false) * size;
	else if (opcode == ADVANCE_LINE)
		row->line += (uint32_t)take_leb128(in, true);
	else if (opcode == SET_FILE)
		row->file = (uint32_t)take_leb128(in, false);
	else if (opcode == CONST_ADD_PC)
		row->offset += (UINT8_MAX - program->first_special) / program->line_range * size;
	else if (opcode == FIXED_ADVANCE_PC)
		row->offset += (uint32_t)take_fixed(in, 2);
	else
		for (unsigned i = program->argument_counts[opcode - 1]; i > 0; i--)
			take_leb128(in, false);
	return opcode == COPY;
}

bool line_table_read(const uint8_t *bytes, size_t size, struct line_table *table)
{
	struct input in = {bytes, bytes + size, false};
	struct program program;
	struct line_row row = {0, 1, 1};
	table->row_count = table->file_count = 0;
	in.failed = !read_header(&in, &program, table);
	while (!in.failed && in.at < in.end) {
		if (!run(&in, &program, &row))
			continue;
		if (table->rows)
			table->rows[table->row_count] = row;
		table->row_count++;
	}
	if (in.failed)
		table->row_count = table->file_count = 0;
	return !in.failed;
}

const struct line_row *line_table_find(const struct line_table *table, uintptr_t offset)
{
	size_t low = 0, high = table->row_count;
	while (low < high) {
		const size_t middle = low + (high - low) / 2;
		if (table->rows[middle].offset <= offset)
			low = middle + 1;
		else
			high = middle;
	}
	return low ? &table->rows[low - 1] : NULL;
}
