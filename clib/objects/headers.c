#include "headers.h"

#include "ledger.h"
#include "libgc/libgc.h"
#include "site.h"
#include "trace/output.h"

enum { MOST_DEFERRED = 1024 };

static struct {
	uint64_t id;
	detail_t detail;
} deferred[MOST_DEFERRED];
static size_t deferred_count;

static void read_one(struct site *site, uintptr_t address, size_t size)
{
	const uintptr_t *object = newborn_words(address, size);
	struct header *header = &site->header;
	const struct header before = *header;
	if (size < sizeof(uint32_t))
		header->is_mixed = true;
	else if (*object != header->other || size != site->usual_size)
		site->typer.language->read_header(
		        header, &(struct newborn){object, size, .is_atomic = site->is_atomic});
	header->is_mixed |= size != site->usual_size;
	if (header->is_mixed || header->word != before.word)
		output_write(&(struct record){
		        RECORD_HEADER,
		        .numbers = {site->number, header->is_mixed ? 0 : header->word},
		        .texts = {header->is_mixed ? NULL : header->name}});
}

static bool is_undecided(const struct site *site)
{
	return site->typer.language && site->typer.language->read_header && !site->header.is_mixed;
}

static void read_oldest(size_t count)
{
	for (size_t i = 0; i < count; i++) {
		struct site *site = site_numbered(detail_site(deferred[i].detail));
		const uintptr_t *entry = is_undecided(site) ? ledger_find_id(deferred[i].id) : NULL;
		if (entry && ledger_address(*entry) && !(*entry & LEDGER_MOVING) &&
		    deferred[i].id >= output_first_id())
			read_one(site, (uintptr_t)ledger_address(*entry),
			         detail_size(deferred[i].detail));
	}
	memmove(deferred, deferred + count, (deferred_count -= count) * sizeof *deferred);
}

void headers_read_again(void)
{
	read_oldest(deferred_count);
}

static void defer(uint64_t id, detail_t detail)
{
	if (deferred_count == MOST_DEFERRED)
		read_oldest(MOST_DEFERRED / 2);
	deferred[deferred_count].id = id;
	deferred[deferred_count++].detail = detail;
}

/* A site's first object may be its only one, and may still be within the constructor of a base. */
void headers_read(const uintptr_t *addresses, const detail_t *details, size_t count,
                  uint64_t first_id, bool is_last_finished)
{
	for (size_t i = 0; i < count; i++) {
		struct site *site = site_numbered(detail_site(details[i]));
		const bool is_finished = i + 1 < count || is_last_finished;
		if (!is_undecided(site) || !addresses[i])
			continue;
		if (!is_finished || !site->header.word)
			defer(first_id + i, details[i]);
		if (is_finished && GC_HIDE_POINTER(addresses[i]) != self.freeing)
			read_one(site, addresses[i], detail_size(details[i]));
	}
}
