/* What lies on either side of a slot reader: a process that fills the slot, and LTTng. */
#ifndef GCLIFE_FAKE_RING_H
#define GCLIFE_FAKE_RING_H

#include "recorder/slot_reader.h"

/* A ring file with one open slot, which the test maps as the process would. */
struct fake_ring {
	struct ring_head head;
	struct ring_file file;
	struct ring_slot *slot;
	char *data;
	struct ring_log *logs;
};

struct fake_ring *fake_ring_new(void);
void fake_ring_free(struct fake_ring *ring);
/* Encodes the record at `out` as ring.h describes, and returns its size. */
uint32_t fake_ring_encode(void *out, const struct record *record);
/* Appends and publishes a record. Returns its head, so that the test can damage it. */
struct ring_record *fake_ring_put(struct fake_ring *ring, const struct record *record);
/* Drives the real packer as LTTng's module does, since the slot reader consults the packer. */
void fake_ring_pack(struct emitter *emitter, const struct record *record);

#endif
