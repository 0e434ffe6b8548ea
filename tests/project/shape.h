/* A small project for tests/differential, with what a traced build could get wrong. */
#include "config.h"

#define PACKING 2
#pragma pack(push, PACKING)
struct record {
	char tag;
	long length;
	struct record *next;
};
#pragma pack(pop)

struct label {
	char text[LABEL_BYTES];
	unsigned used : 3, spare : 9;
};

struct record *record_new(struct record *next);
struct label *label_new(void);
