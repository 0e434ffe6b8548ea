#include "unpack.h"

#include "model/population.h"

enum { SITE_CACHE = 256 };

struct booking {
	struct process *process;
	uint64_t clock_offset;
	struct births next; /* has the current time, thread and tag */
	struct {
		uint64_t id;
		struct site *site;
	} sites[SITE_CACHE];
};

static struct unpacked_birth find_site(void *data, uint64_t id)
{
	struct booking *booking = data;
	__typeof__(&booking->sites[0]) cached = &booking->sites[id % SITE_CACHE];
	if (!cached->site || cached->id != id) {
		cached->id = id;
		cached->site = process_site(booking->process, id);
	}
	if (!cached->site) {
		cached->site = process_add_lost_site(booking->process, id);
		booking->process->contradictions++;
	}
	return (struct unpacked_birth){cached->site, cached->site->usual_size};
}

static void set_thread(void *data, uint32_t thread)
{
	struct booking *booking = data;
	booking->next.thread = process_thread(booking->process, thread);
}

static void set_tag(void *data, const char *bytes, size_t length)
{
	struct booking *booking = data;
	g_autofree char *name = g_strndup(bytes, length);
	booking->next.tag = process_tag(booking->process, name);
}

static void set_time(void *data, uint64_t time)
{
	struct booking *booking = data;
	booking->next.time = time + booking->clock_offset;
}

static void book_births(void *data, uint64_t first_id, uint64_t count, struct unpacked_birth birth)
{
	struct booking *booking = data;
	booking->next.first_id = first_id;
	booking->next.count = count;
	booking->next.site = birth.site;
	booking->next.size = birth.size;
	population_add(booking->process->population, &booking->next);
}

static void book_deaths(void *data, uint64_t first_id, uint64_t count)
{
	const struct booking *booking = data;
	population_died(booking->process->population, first_id, count);
}

static void book_free(void *data, uint64_t id)
{
	const struct booking *booking = data;
	population_freed(booking->process->population, id, booking->next.time);
}

static void book_resize(void *data, uint64_t id, uint64_t size)
{
	const struct booking *booking = data;
	population_resized(booking->process->population, id, size);
}

enum unpacked unpack(struct process *process, const struct packed *packed)
{
	static const struct unpack_handlers handlers = {find_site, set_thread,  set_tag,
	                                                set_time,  book_births, book_deaths,
	                                                book_free, book_resize};
	struct booking booking = {
	        process, packed->clock_offset,
	        .next = {.time = packed->clock_offset, .tag = process_tag(process, "")}};
	return unpacker_run(packed->bytes, packed->length, packed->first_id, &handlers, &booking);
}
