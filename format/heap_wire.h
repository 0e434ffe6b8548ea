/*
 * The format of a snapshot, shared by its writer and its reader. docs/trace-format.md describes it.
 *
 * The nodes are the objects that the collector marked, numbered from 0. Each gclife:heap event
 * holds one packet, which can be decoded alone. A packet begins with the number of its part, and
 * ends with its heap_check() in the machine's byte order.
 */
#ifndef GCLIFE_HEAP_WIRE_H
#define GCLIFE_HEAP_WIRE_H

#include "wire.h"

#include <string.h>

/*
 * Each comment lists what a record of that part holds. A snapshot's first packet is HEAP_BEGIN, and
 * its last is HEAP_END.
 */
enum heap_part {
	HEAP_BEGIN,   /* nodes, whether it is at exit, the first id that may be younger, its time */
	HEAP_OBJECTS, /* node step * 2 + whether ids are skipped; if so, how many */
	HEAP_THREADS, /* thread, length of its name, the name's bytes */
	HEAP_ROOTS,   /* enum heap_root, address or thread, node * 2 + interior */
	/* Words skipped * 4 + enum heap_edge; for a new source, nodes skipped; target step. */
	HEAP_EDGES,
	HEAP_END,    /* the pause in nanoseconds, enum heap_end */
	HEAP_FRAMES, /* the frame's address, its length, its return address */
	HEAP_SITED,  /* objects without their ids: node step, site, size */
	/* A node; 1 + the index of its word, or 0 for a variable; a name's length; its bytes. */
	HEAP_LABELS,
	HEAP_WITHDRAWN, /* nothing; the rest of this snapshot for growth will not be written */
	HEAP_FOUND,     /* objects whose births the trace lacks: node step, found.type_id, size */
	HEAP_SPARE,     /* node, enum heap_container, its first unused word, the number of words */
	/* 1 + a node, or 0 for a text outside the heap; its address and size; a length; bytes. */
	HEAP_VALUES,
	/* In place of HEAP_OBJECTS: each of its records, followed by a site and a size. */
	HEAP_IDENTIFIED,
	HEAP_PARTS,
};

enum heap_root {
	HEAP_ROOT_STATIC,        /* by address: static data, or memory given to GC_add_roots */
	HEAP_ROOT_UNCOLLECTABLE, /* the node itself */
	HEAP_ROOT_STACK,         /* by thread; its registers too */
	HEAP_ROOT_PUSHED,        /* by the return address of the call that pushed it, or 0 */
	HEAP_ROOT_COLLECTOR,     /* libgc's own data */
	HEAP_ROOT_CYCLE, /* the node itself, which has an ordered finalizer and leads to itself */
	HEAP_ROOT_STACK_WORD,     /* as HEAP_ROOT_STACK; then the word's address */
	HEAP_ROOT_MARKED,         /* by a mark procedure: the return address of its call */
	HEAP_ROOT_LANGUAGE_STACK, /* by enum heap_language_stack */
	HEAP_ROOT_KINDS,
};

/* A stack that a language pushes for libgc, as a snapshot from outside knows it. */
enum heap_language_stack { HEAP_STACK_OF_FIBER, HEAP_STACK_OF_VM };

/* The kinds of container whose spare capacity is known. */
enum heap_container {
	HEAP_CXX_VECTOR = 1,
	HEAP_CXX_DEQUE,
	HEAP_CRYSTAL_ARRAY,
	HEAP_CRYSTAL_DEQUE,
	HEAP_CRYSTAL_HASH,
	HEAP_CONTAINERS,
};

enum heap_edge { HEAP_EDGE_NEW_SOURCE = 1, HEAP_EDGE_INTERIOR = 2, HEAP_EDGE_BITS = 2 };

enum heap_end {
	HEAP_END_NO_MEMORY = 1,      /* records are missing */
	HEAP_END_NO_ROOTS = 2,       /* this libgc's list of roots could not be read */
	HEAP_END_CYCLES_UNKNOWN = 4, /* as WIRE_END_CYCLES_UNKNOWN */
	/* Other threads were not stopped, and the registers or the stack pointer of one are
	   unknown. */
	HEAP_END_THREADS_INEXACT = 8,
};

/* Offsets within an object are counted in words of this size. */
/*
 * In HEAP_LABELS, these stand in place of a word's index. The first says that the node is the value
 * of a dynamic binding of that name, and the second that it is a table of such bindings.
 */
#define HEAP_LABEL_BOUND (UINT64_C(1) << 40)
#define HEAP_LABEL_BINDINGS (HEAP_LABEL_BOUND + 1)

enum { HEAP_WORD = sizeof(void *) };

/* HEAP_VALUES has at most this many bytes of an object. */
enum { HEAP_VALUE_BYTES = 192 };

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
