#include "outlet.h"

#include "format/heap_wire.h"
#include "growth.h"
#include "trace/modules.h"
#include "trace/output.h"

enum call { MEASURE, BEGIN, PACKET, PINNED, CYCLES, MODULE, ADD_FLAGS, END };

static struct record next; /* all but the bytes of the next packet */
static uint64_t measured;
static uint32_t end_flags;
static struct finalizer_cycles received; /* those that a copy has sent so far */

/* Returns false in the program itself, which then does the work. */
static bool forward(enum call call, uint64_t number, const void *bytes, uint32_t length)
{
	if (copy_is_this_process())
		copy_send(call, number, bytes, length);
	return copy_is_this_process();
}

bool outlet_measure(uint64_t marked_bytes)
{
	forward(MEASURE, marked_bytes, NULL, 0);
	return growth_note_measurement(measured = marked_bytes);
}

void outlet_begin(bool is_for_growth)
{
	static uint64_t snapshots;
	if (forward(BEGIN, is_for_growth, NULL, 0))
		return;
	next = RECORD(heap, .snapshot = ++snapshots, .marked_bytes = measured);
	if (is_for_growth)
		next.kind = RECORD_PEAK; /* a peak record has the same fields */
	end_flags = 0;
}

void outlet_packet(const void *bytes, uint32_t length)
{
	if (forward(PACKET, 0, bytes, length))
		return;
	next.bytes = bytes;
	next.length = length;
	output_write(&next);
	next.heap.sequence++;
}

void outlet_cycles(const struct finalizer_cycles *cycles)
{
	enum { AT_ONCE = RECORD_BYTES / sizeof(struct pinned) };
	const struct pinned *all = cycles->pinned.start;
	for (size_t at = 0; copy_is_this_process() && at < cycles->count; at += AT_ONCE)
		forward(PINNED, at, all + at,
		        (uint32_t)((cycles->count - at < AT_ONCE ? cycles->count - at : AT_ONCE) *
		                   sizeof *all));
	if (!forward(CYCLES, cycles->count, NULL, 0))
		finalizer_cycles_write(cycles);
}

static void receive_pinned(const struct copy_message *message)
{
	const size_t before = message->number * sizeof(struct pinned);
	if (!region_reserve(&received.pinned, before + message->length))
		return;
	memcpy((char *)received.pinned.start + before, message->words, message->length);
	received.count = message->number + message->length / sizeof(struct pinned);
}

/* The program's memory may not have sufficed for all of them. */
static void receive_cycles(size_t count)
{
	if (count == received.count)
		outlet_cycles(&received);
	finalizer_cycles_clear(&received);
}

void outlet_module(const void *address)
{
	if (!forward(MODULE, (uintptr_t)address, NULL, 0))
		module_of(address);
}

void outlet_add_flags(uint32_t flags)
{
	if (!forward(ADD_FLAGS, flags, NULL, 0))
		end_flags |= flags;
}

void outlet_end(uint64_t start)
{
	static uint64_t words[4];
	if (forward(END, start, NULL, 0))
		return;
	uint8_t *const packet = (uint8_t *)words;
	const uint8_t *end =
	        wire_put(wire_put(wire_put(packet, HEAP_END), clock_now() - start), end_flags);
	outlet_packet(packet, heap_append_check(packet, (uint32_t)(end - packet)));
	if (next.kind == RECORD_PEAK)
		growth_note_snapshot(measured);
}

void outlet_receive(const struct copy_message *message)
{
	switch ((enum call)message->kind) {
	case MEASURE:
		outlet_measure(message->number);
		break;
	case BEGIN:
		outlet_begin(message->number);
		break;
	case PACKET:
		outlet_packet(message->words, message->length);
		break;
	case PINNED:
		receive_pinned(message);
		break;
	case CYCLES:
		receive_cycles(message->number);
		break;
	case MODULE:
		outlet_module((const void *)message->number);
		break;
	case ADD_FLAGS:
		outlet_add_flags((uint32_t)message->number);
		break;
	case END:
		outlet_end(message->number);
		break;
	}
}
