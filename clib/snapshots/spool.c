#include "spool.h"

#include "outlet.h"

struct packet {
	uint32_t length;
	uint64_t words[RECORD_BYTES / sizeof(uint64_t)];
};

static struct packet *packet_at(const struct spool *spool, size_t index)
{
	return (struct packet *)spool->packets.start + index;
}

static void end_packet(struct spool *spool)
{
	struct packet *last = spool->count ? packet_at(spool, spool->count - 1) : NULL;
	if (last && !last->length)
		last->length = (uint32_t)(spool->out - (uint8_t *)last->words);
}

static void send_packets(struct spool *spool)
{
	for (size_t i = 0; i < spool->count; i++) {
		struct packet *packet = packet_at(spool, i);
		outlet_packet(packet->words,
		              heap_append_check((uint8_t *)packet->words, packet->length));
	}
	spool->count = 0;
}

void spool_begin(struct spool *spool, enum heap_part part)
{
	static uint8_t waste[2 * SPOOL_RECORD_MAX];
	end_packet(spool);
	if (!spool->holds_back)
		send_packets(spool);
	spool->part = part;
	if (!region_reserve(&spool->packets, (spool->count + 1) * sizeof(struct packet))) {
		spool->failed = true;
		spool->out = waste;
		spool->limit = waste + SPOOL_RECORD_MAX;
		return;
	}
	struct packet *packet = packet_at(spool, spool->count++);
	packet->length = 0;
	spool->out = wire_put((uint8_t *)packet->words, part);
	spool->limit = (uint8_t *)packet->words + sizeof packet->words - SPOOL_RECORD_MAX;
}

void spool_send(struct spool *spool)
{
	end_packet(spool);
	send_packets(spool);
	if (spool->failed)
		outlet_add_flags(HEAP_END_NO_MEMORY);
	spool_clear(spool);
}

void spool_clear(struct spool *spool)
{
	region_release(&spool->packets);
	*spool = (struct spool){0};
}
