/* Gathers births, deaths and resizes into the packets of gclife:packed. unpacker.h decodes them. */
#ifndef GCLIFE_PACKER_H
#define GCLIFE_PACKER_H

#include "record.h"

/* Each packet can be decoded alone, so that losing one spoils no other. */
struct packer {
	void (*send)(struct packer *packer);
	uint64_t sequence;
	uint64_t first_id; /* of the packet's first birth */
	uint64_t next_id, cursor, time;
	uint32_t thread;
	uint32_t length; /* in bytes */
	char tag[WIRE_TEXT_MAX + 1];
	uint64_t words[RECORD_BYTES / sizeof(uint64_t)];
};

void packer_start(struct packer *packer, void (*send)(struct packer *), uint64_t next_id);
/* Takes a record of a kind that is EVENT_GATHERED. Its fields may have any values. */
void packer_add(struct packer *packer, const struct record *record);
/* Skips one sequence number, so that the reader knows that records were lost. */
void packer_skip(struct packer *packer);

#endif
