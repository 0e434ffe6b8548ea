/* Encodes records for the gclife:packed event. wire.h has the format. */
#ifndef GCLIFE_PACKER_H
#define GCLIFE_PACKER_H

#include "births/log.h"

enum { PACKET_WORDS = 2048 };

/* Each packet can be decoded alone, so that losing one spoils no other. */
struct packet {
	uint64_t sequence;
	uint64_t first_id; /* of its first birth */
	uint32_t length;   /* in bytes */
	uint64_t words[PACKET_WORDS];
};

struct packer {
	void (*send)(const struct packet *packet);
	uint64_t next_id, cursor, time;
	uint32_t thread;
	uint32_t births;
	struct packet packet;
	const char *tag; /* of the births to come; set by the caller, and may be null */
	char written_tag[WIRE_TEXT_MAX + 1];
};

void packer_start(struct packer *packer, void (*send)(const struct packet *), uint64_t next_id);
/* At most LOG_CAPACITY births. `usual_sizes` is by site. */
void packer_births(struct packer *packer, const struct birth *births, size_t count, uint32_t thread,
                   uint64_t time, const uint64_t *usual_sizes);
void packer_died(struct packer *packer, uint64_t first_id, uint64_t count);
void packer_freed(struct packer *packer, uint64_t id, uint64_t time);
void packer_resized(struct packer *packer, uint64_t id, uint64_t size);
void packer_flush(struct packer *packer);

#endif
