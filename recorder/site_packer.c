#include "site_packer.h"

#include "format/stacked_sites.h"
#include "reader/stored.h"

enum {
	/* Most processes have fewer stacks than this, and keep events that any CTF reader can show.
	 */
	UNPACKED_STACKS = 4096,
	PACKET_BYTES = 8 * 1024,
};

/* This is allocated only for a process that has more than UNPACKED_STACKS. */
struct packing {
	struct record stack; /* held back until its site comes, if `has_stack` is set */
	bool has_stack;
	uint64_t frames[STACKED_MOST_FRAMES];
	GHashTable *likes; /* the ids of sites plus 1, by their other fields as GBytes */
	GByteArray *fields;
	size_t length;
	uint64_t packet[PACKET_BYTES / sizeof(uint64_t)];
	struct stacked_context context;
};

struct site_packer {
	uint64_t stacks;
	struct packing *packing;
};

struct site_packer *site_packer_new(void)
{
	return g_new0(struct site_packer, 1);
}

static struct packing *packing_new(void)
{
	struct packing *packing = g_new0(struct packing, 1);
	packing->likes = g_hash_table_new_full(g_bytes_hash, g_bytes_equal,
	                                       (GDestroyNotify)g_bytes_unref, NULL);
	packing->fields = g_byte_array_new();
	return packing;
}

void site_packer_free(struct site_packer *packer)
{
	if (packer && packer->packing) {
		g_hash_table_unref(packer->packing->likes);
		g_byte_array_unref(packer->packing->fields);
		g_free(packer->packing);
	}
	g_free(packer);
}

static void send_packet(struct packing *packing, site_packer_output *output, void *data)
{
	if (!packing->length)
		return;
	output(data, &RECORD_WITH_BYTES(stacked_sites, packing->packet, packing->length));
	memset(packing->packet, 0, packing->length);
	packing->length = 0;
	memset(&packing->context, 0, offsetof(struct stacked_context, frames));
}

static void send_all(struct packing *packing, site_packer_output *output, void *data)
{
	send_packet(packing, output, data);
	if (packing->has_stack)
		output(data, &packing->stack);
	packing->has_stack = false;
}

/* Finds an earlier site with the same fields. If there is none, later sites will find this one. */
static bool find_like(struct packing *packing, struct record site, uint64_t *like_id)
{
	const uint64_t id = site.site.site_id;
	site.site.site_id = site.site.stack_id = 0;
	stored_put_record(g_byte_array_set_size(packing->fields, 0), &site);
	GBytes *key = g_bytes_new(packing->fields->data, packing->fields->len);
	const size_t found = GPOINTER_TO_SIZE(g_hash_table_lookup(packing->likes, key));
	if (found)
		g_bytes_unref(key);
	else
		g_hash_table_insert(packing->likes, key, GSIZE_TO_POINTER(id + 1));
	*like_id = found - 1;
	return found;
}

/*
 * Returns false unless the record is a site that has been packed. If no stack is held, the site's
 * stack has been written before, as for each further type that an interpreter makes at one place.
 */
static bool pack_site(struct packing *packing, const struct record *record)
{
	const struct record *stack = packing->has_stack ? &packing->stack : NULL;
	uint64_t like_id;
	if (record->kind != RECORD_SITE || record->length || !record->site.stack_id ||
	    (stack && record->site.stack_id != stack->stack.stack_id) ||
	    !find_like(packing, *record, &like_id))
		return false;
	uint8_t *start = (uint8_t *)packing->packet;
	const struct stacked_site site = {record->site.site_id,
	                                  record->site.stack_id,
	                                  like_id,
	                                  stack && stack->stack.truncated,
	                                  stack ? stack->length / sizeof(uint64_t) : 0,
	                                  packing->frames};
	packing->length =
	        (size_t)(stacked_put(&packing->context, start + packing->length, &site) - start);
	packing->has_stack = false;
	return true;
}

static bool hold_stack(struct packing *packing, const struct record *record)
{
	if (record->kind != RECORD_STACK || packing->has_stack ||
	    record->length > sizeof packing->frames || record->length % sizeof(uint64_t))
		return false;
	memcpy(packing->frames, record->bytes, record->length);
	packing->stack = RECORD_WITH_BYTES(stack, packing->frames, record->length,
	                                   .stack_id = record->stack.stack_id,
	                                   .truncated = record->stack.truncated);
	return packing->has_stack = true;
}

void site_packer_take(struct site_packer *packer, const struct record *record,
                      site_packer_output *output, void *data)
{
	if (record->kind == RECORD_STACK && packer->stacks++ == UNPACKED_STACKS)
		packer->packing = packing_new();
	struct packing *packing = packer->packing;
	if (packing && (hold_stack(packing, record) || pack_site(packing, record))) {
		if (packing->length > PACKET_BYTES - STACKED_ENTRY_BYTES)
			send_packet(packing, output, data);
		return;
	}
	if (packing)
		send_all(packing, output, data);
	/* A new module may lie at the addresses of one that was unloaded. */
	if (packing && record->kind == RECORD_MODULE)
		g_hash_table_remove_all(packing->likes);
	output(data, record);
}
