#include "fake_ring.h"

#include <sys/mman.h>

struct fake_ring *fake_ring_new(void)
{
	struct fake_ring *ring = aligned_alloc(_Alignof(struct fake_ring), sizeof *ring);
	const int file = memfd_create("ring", MFD_CLOEXEC);
	g_assert(ring && file >= 0 && ftruncate(file, ring_slot_offset(2)) == 0);
	char *slot = mmap(NULL, RING_SLOT_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, file,
	                  ring_slot_offset(0));
	g_assert(slot != MAP_FAILED);
	*ring = (struct fake_ring){.file = {file, 1, 2, &ring->head},
	                           .slot = (void *)slot,
	                           .data = slot + RING_DATA_AT,
	                           .logs = (void *)(slot + RING_LOGS_AT)};
	ring->slot->state = RING_OPEN;
	return ring;
}

void fake_ring_free(struct fake_ring *ring)
{
	munmap(ring->slot, RING_SLOT_BYTES);
	close(ring->file.descriptor);
	free(ring);
}

static char *pad(char *out)
{
	while ((uintptr_t)out % sizeof(uint64_t))
		*out++ = 0;
	return out;
}

uint32_t fake_ring_encode(void *out, const struct record *record)
{
	struct ring_record *head = out;
	char *at = mempcpy(head + 1, record->numbers, sizeof record->numbers);
	at = record->length ? pad(mempcpy(at, record->bytes, record->length)) : at;
	for (size_t i = 0; i < RECORD_TEXTS; i++)
		at = stpcpy(at, record->texts[i] ? record->texts[i] : "") + 1;
	*head = (struct ring_record){.size = (uint32_t)(pad(at) - (char *)out),
	                             .length = (uint16_t)record->length,
	                             .kind = (uint8_t)record->kind,
	                             .numbers = RECORD_NUMBERS};
	return head->size;
}

struct ring_record *fake_ring_put(struct fake_ring *ring, const struct record *record)
{
	static uint64_t words[RING_RECORD_MAX / sizeof(uint64_t)];
	const uint32_t size = fake_ring_encode(words, record),
	               at = ring->slot->written % RING_BYTES;
	if (at + size > RING_BYTES) {
		memset(ring->data + at, 0, sizeof(uint64_t));
		ring->slot->written += RING_BYTES - at;
	}
	void *head = memcpy(ring->data + ring->slot->written % RING_BYTES, words, size);
	ring->slot->written += size;
	return head;
}

static void send_nowhere(G_GNUC_UNUSED struct packer *packer)
{
}

void fake_ring_pack(struct emitter *emitter, const struct record *record)
{
	const bool is_start = record->kind == RECORD_PROCESS_START;
	if (is_start || !emitter->packer.send)
		packer_start(&emitter->packer, send_nowhere,
		             is_start ? record->process_start.first_id : 0);
	if (record_is(record->kind, EVENT_GATHERED))
		packer_add(&emitter->packer, record);
}
