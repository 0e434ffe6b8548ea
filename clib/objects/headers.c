#include "headers.h"

#include "base/activity.h"
#include "base/memory.h"
#include "ledger.h"
#include "libgc/libgc.h"
#include "site.h"
#include "trace/output.h"

static THREAD_LOCAL GC_hidden_pointer passed_over;

enum { MOST_DEFERRED = 1024 };

/*
 * Objects to read once more. A constructor or its arguments may allocate, so an object that counts
 * as finished may still have no header, or that of a base class.
 */
static struct unread deferred[MOST_DEFERRED];
static size_t deferred_count;

/*
 * The object that gave each site its type. It may be the site's only object, and may stay within
 * the constructor of a base class for any time, so it is read at each collection while it lives.
 */
static struct region witnesses;
static size_t witness_count;

static bool is_undecided(const struct site *site)
{
	return site->typer.language && site->typer.language->read_header && !site->header.is_mixed;
}

static void add_witness(struct unread object)
{
	if (region_reserve(&witnesses, (witness_count + 1) * sizeof object))
		((struct unread *)witnesses.start)[witness_count++] = object;
}

static void set_verdict(struct site *site, struct header header)
{
	const bool has_changed = header.is_mixed || header.word != site->header.word;
	site->header = header;
	if (has_changed)
		output_write(&RECORD(header, .site_id = site->number,
		                     .word = header.is_mixed ? 0 : header.word,
		                     .class_name = header.is_mixed ? NULL : header.name));
}

static __attribute__((noinline)) void judge(struct site *site, const struct heap_object *object,
                                            struct unread birth, bool is_finished)
{
	const bool was_proven = site->header.word && !site->header.is_provisional;
	struct header header = was_proven || !is_finished ? site->header : (struct header){0};
	const enum header_fit fit = object->size != site->usual_size ? HEADER_OF_OTHER_TYPE
	                            : object->size < sizeof(uint32_t)
	                                    ? HEADER_OF_OTHER_TYPE
	                                    : site->typer.language->read_header(&header, object);
	header.is_mixed = fit == HEADER_OF_OTHER_TYPE || (fit == HEADER_WRONG && is_finished);
	if (fit != HEADER_FITS && !header.is_mixed)
		return;
	header.is_provisional = !was_proven && !is_finished;
	if (!was_proven && is_finished && !header.is_mixed)
		add_witness(birth);
	set_verdict(site, header);
}

static inline void read_one(struct site *site, uintptr_t address, struct unread birth,
                            bool is_finished)
{
	const size_t size = detail_size(birth.detail);
	const uintptr_t *words = languages_words_of(address, size);
	if (LIKELY(size == site->usual_size && site->header.word && !site->header.is_provisional &&
	           *words == site->header.other))
		return;
	judge(site,
	      &(struct heap_object){site->typer.reader, 0, words, size,
	                            .is_atomic = site->is_atomic},
	      birth, is_finished);
}

/* Returns the object's address, or 0 if the object is gone or its site needs no more reading. */
static uintptr_t address_to_read(struct unread object)
{
	const uintptr_t *entry =
	        object.is_set && object.id >= output_first_id() &&
	                        is_undecided(site_numbered(detail_site(object.detail)))
	                ? ledger_find_id(object.id)
	                : NULL;
	return entry && !(*entry & LEDGER_MOVING) ? (uintptr_t)ledger_address(*entry) : 0;
}

static void read_at(uintptr_t address, struct unread object, bool is_finished)
{
	if (address && GC_HIDE_POINTER(address) != passed_over)
		read_one(site_numbered(detail_site(object.detail)), address, object, is_finished);
}

static void read_oldest(size_t count)
{
	for (size_t i = 0; i < count; i++)
		read_at(address_to_read(deferred[i]), deferred[i], true);
	memmove(deferred, deferred + count, (deferred_count -= count) * sizeof *deferred);
}

static void defer(struct unread object)
{
	if (deferred_count == MOST_DEFERRED)
		read_oldest(MOST_DEFERRED / 2);
	deferred[deferred_count++] = object;
}

/* A finalizer may have run the destructor of a dead witness, which leaves a base class's header. */
static void read_witnesses(void)
{
	struct unread *all = witnesses.start;
	size_t kept = 0;
	for (size_t i = 0; i < witness_count; i++) {
		const uintptr_t address = address_to_read(all[i]);
		if (!address)
			continue;
		read_at(address, all[i],
		        activity_is_collecting() && libgc.GC_is_marked((void *)address));
		all[kept++] = all[i];
	}
	witness_count = kept;
}

void headers_read_again(void)
{
	read_oldest(deferred_count);
	read_witnesses();
}

void headers_read_unfinished(const struct unread *newest)
{
	read_at(address_to_read(*newest), *newest, false);
}

void headers_note_finished(struct unread *newest)
{
	if (newest->is_set && is_undecided(site_numbered(detail_site(newest->detail))))
		defer(*newest);
	newest->is_set = false;
}

void headers_read(struct unread *newest, const uintptr_t *addresses, const detail_t *details,
                  size_t count, uint64_t first_id)
{
	headers_note_finished(newest);
	for (size_t i = 0; i + 1 < count; i++) {
		struct site *site = site_numbered(detail_site(details[i]));
		if (!is_undecided(site) || !addresses[i] || addresses[i] & LEDGER_MOVING ||
		    GC_HIDE_POINTER(addresses[i]) == passed_over)
			continue;
		const struct unread birth = {first_id + i, details[i], true};
		read_one(site, addresses[i], birth, true);
		if (!LIKELY(site->header.word && !site->header.is_provisional) &&
		    !site->header.is_mixed)
			defer(birth);
	}
	*newest = (struct unread){first_id + count - 1, details[count - 1], true};
}

void headers_pass_over(const void *object)
{
	passed_over = object ? GC_HIDE_POINTER(object) : 0;
}
