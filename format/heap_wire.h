/*
 * The format of a snapshot, shared by its writer and its reader. docs/trace-format.md describes it.
 *
 * The objects that the collector marked are the nodes, numbered from 0. The bytes of each
 * gclife:heap event begin with their part's number, and can be decoded alone. They end in
 * their heap_check(), in the machine's order.
 */
#ifndef GCLIFE_HEAP_WIRE_H
#define GCLIFE_HEAP_WIRE_H

#include "wire.h"

#include <string.h>

/* The first and the last event of a snapshot have its two ends. */
enum heap_part {
	HEAP_BEGIN,   /* nodes, whether it is at exit, the first id that may be younger, its time */
	HEAP_OBJECTS, /* node step * 2 + whether ids are skipped; if so, how many */
	HEAP_THREADS, /* thread, length of its name, the name's bytes */
	HEAP_ROOTS,   /* enum heap_root, address or thread, node * 2 + interior */
	HEAP_EDGES,   /* words on * 4 + enum heap_edge; if it is a new source, nodes on; target step
	               */
	HEAP_END,     /* the pause in nanoseconds, enum heap_end */
	HEAP_FRAMES,  /* where one begins on a stack, its length, its return address */
	HEAP_SITED,   /* in place of HEAP_OBJECTS, in gclife:peak: node step, site, size */
	HEAP_LABELS,  /* node, 1 + one of its words or 0 for a variable, length of the name, its
	                 bytes */
	HEAP_PARTS,
};

enum heap_root {
	HEAP_ROOT_STATIC,        /* by address: static data, or memory given to GC_add_roots */
	HEAP_ROOT_UNCOLLECTABLE, /* the node itself */
	HEAP_ROOT_STACK,         /* by thread; its registers too */
	HEAP_ROOT_PUSHED,        /* by the return address of the call that pushed it, or 0 */
	HEAP_ROOT_COLLECTOR,     /* libgc's own data */
	HEAP_ROOT_CYCLE, /* the node itself, which has an ordered finalizer and leads to itself */
	HEAP_ROOT_STACK_WORD, /* as HEAP_ROOT_STACK; then the word's address */
	HEAP_ROOT_MARKED,     /* by a mark procedure: the return address of its call */
	HEAP_ROOT_KINDS,
};

enum heap_edge { HEAP_EDGE_NEW_SOURCE = 1, HEAP_EDGE_INTERIOR = 2, HEAP_EDGE_BITS = 2 };

enum heap_end {
	HEAP_END_NO_MEMORY = 1,      /* records are missing */
	HEAP_END_NO_ROOTS = 2,       /* this libgc's list of roots could not be read */
	HEAP_END_CYCLES_UNKNOWN = 4, /* as WIRE_END_CYCLES_UNKNOWN */
};

/* Offsets in an object count in these. */
enum { HEAP_WORD = sizeof(void *) };

#define HEAP_MAX_NODES (UINT32_C(1) << 31)

typedef uint32_t heap_check_t;

static inline heap_check_t heap_check(const uint8_t *bytes, size_t length)
{
	uint64_t sum = length, word;
	size_t at = 0;
	for (; at < length; at += sizeof word) {
		word = 0;
		if (length - at >= sizeof word)
			memcpy(&word, bytes + at, sizeof word);
		else
			memcpy(&word, bytes + at, length - at);
		sum = (sum ^ sum >> 32 ^ word) * 0x9e3779b97f4a7c15;
	}
	return (heap_check_t)(sum >> 32);
}

/* Writes the check after a packet's bytes, and returns the packet's new length. */
static inline uint32_t heap_append_check(uint8_t *bytes, uint32_t length)
{
	const heap_check_t check = heap_check(bytes, length);
	memcpy(bytes + length, &check, sizeof check);
	return length + (uint32_t)sizeof check;
}

/* Whether the packet has some bytes, and then the check of those bytes. */
static inline bool heap_check_holds(const uint8_t *bytes, size_t length)
{
	heap_check_t check;
	if (length <= sizeof check)
		return false;
	memcpy(&check, bytes + length - sizeof check, sizeof check);
	return check == heap_check(bytes, length - sizeof check);
}

#endif
