/* Random call trees through the decoder, against a clock that is shared out tick by tick. */
#include "calls/call_table.h"
#include "calls/functions.h"
#include "calls/unpack_calls.h"
#include "format/call_wire.h"
#include "suites.h"

enum { FUNCTIONS = 6, RECORDS = 3000, DEEPEST = 30 };

static struct {
	uint64_t calls, own, total, cpu;
} expected[FUNCTIONS];

static struct call_thread *start(struct model *model)
{
	struct process *process = model_process(model, 1, 0);
	for (uint32_t id = 0; id < FUNCTIONS; id++)
		function_define(
		        process,
		        (struct traced_function){
		                .module = "", .name = "f", .file = "", .line = id, .id = id},
		        "");
	return calls_thread(process, 1);
}

static void pass_time(const unsigned *stack, unsigned depth, uint64_t time, uint64_t idle)
{
	bool is_open[FUNCTIONS] = {0};
	for (unsigned i = 0; i < depth; i++)
		is_open[stack[i]] = true;
	for (unsigned id = 0; id < FUNCTIONS; id++) {
		expected[id].total += is_open[id] * time;
		expected[id].cpu += is_open[id] * (time - idle);
	}
	if (depth)
		expected[stack[depth - 1]].own += time;
}

/* It begins within a call, and ends within some. */
static size_t encode(GRand *random, uint8_t *bytes)
{
	unsigned stack[DEEPEST], depth = 0;
	uint8_t *out = wire_put(bytes, WIRE_SYNC << WIRE_TAG_BITS | WIRE_DETAIL);
	for (unsigned i = 0; i < 4; i++)
		out = wire_put(out, below(random, 1 << 30));
	for (unsigned i = 0; i < RECORDS; i++) {
		const uint64_t time = below(random, 1U << below(random, 25)),
		               idle = below(random, time + 1);
		pass_time(stack, depth, time, idle);
		out = wire_put(wire_put(out, WIRE_IDLE << WIRE_TAG_BITS | WIRE_DETAIL), idle);
		if (i && depth < DEEPEST && below(random, 2)) {
			expected[stack[depth] = below(random, FUNCTIONS)].calls++;
			out = wire_put(wire_put(out, time << WIRE_TAG_BITS | WIRE_ENTERED),
			               stack[depth++]);
		} else {
			out = wire_put(out,
			               time << WIRE_TAG_BITS |
			                       (below(random, 2) ? WIRE_RETURNED : WIRE_UNWOUND));
			depth -= depth > 0;
		}
	}
	return (size_t)(out - bytes);
}

START_TEST(rows_and_tree_add_up)
{
	static uint8_t bytes[RECORDS * 4 * WIRE_VARINT_MAX];
	g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
	struct model *model = model_new();
	ck_assert(unpack_calls(start(model), bytes, encode(random, bytes)));
	struct call_table table = call_table_new(model);
	ck_assert_uint_eq(table.rows->len, FUNCTIONS);
	FOR_EACH_ITEM (const struct call_row, row, table.rows) {
		ck_assert_uint_eq(row->calls, expected[row->function->id].calls);
		ck_assert_uint_eq(row->measured.own.of[COST_WALL], expected[row->function->id].own);
		ck_assert_uint_eq(row->measured.total.of[COST_WALL],
		                  expected[row->function->id].total);
		ck_assert_uint_eq(row->measured.total.of[COST_CPU],
		                  expected[row->function->id].cpu);
	}
	FOR_EACH_ITEM (const struct call_row, path, table.tree) {
		ck_assert_uint_lt(path->depth, FUNCTIONS);
		expected[path->function->id].calls -= path->calls;
		expected[path->function->id].total -= path->measured.total.of[COST_WALL];
	}
	for (unsigned id = 0; id < FUNCTIONS; id++)
		ck_assert_uint_eq(expected[id].calls | expected[id].total, 0);
	call_table_clear(&table);
	model_free(model);
}
END_TEST

START_TEST(any_bytes_give_no_more_calls_than_they_can_hold)
{
	g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
	struct model *model = model_new();
	struct call_thread *thread = start(model);
	uint64_t calls = 0, refused = 0;
	uint8_t bytes[40];
	for (unsigned round = 0; round < 500; round++) {
		for (size_t i = 0; i < sizeof bytes; i++)
			bytes[i] = (uint8_t)below(random, round % 2 ? 256 : 20);
		refused += !unpack_calls(thread, bytes, sizeof bytes);
	}
	struct call_table table = call_table_new(model);
	FOR_EACH_ITEM (const struct call_row, row, table.rows)
		calls += row->calls;
	ck_assert(refused > 0 && calls > 0 && calls <= 500 * sizeof bytes / 2);
	g_free(call_table_text(&table, 5));
	g_free(call_table_json(&table));
	call_table_clear(&table);
	model_free(model);
}
END_TEST

ADD_TESTS
{
	tcase_add_loop_test(tests, rows_and_tree_add_up, 0, SEEDS);
	tcase_add_loop_test(tests, any_bytes_give_no_more_calls_than_they_can_hold, 0, SEEDS);
}
