#include "output.h"

#include "births/ticker.h"
#include "ledger.h"

#include <sys/random.h>
#include <unistd.h>

struct provider *provider;
_Atomic uint32_t output_epoch;

static struct {
	unsigned kinds;      /* 0 while closed */
	uint32_t generation; /* each opening must describe its stacks anew */
	uint64_t first_id;   /* earlier objects were born in the parent of a fork */
	uint64_t gone, collections, check;
	uint64_t metered_born, metered_gone;
	struct packer packer;
} output;

static uint64_t fresh_identity(void)
{
	uint64_t random = 0;
	(void)!getrandom(&random, sizeof random, GRND_NONBLOCK);
	return hash_mix(hash_mix(random, clock_now()), (uint64_t)getpid());
}

static void write_packed(const struct packet *packet)
{
	uint64_t sum = 0;
	for (size_t i = 0; i * sizeof sum < packet->length; i++)
		sum += packet->words[i];
	output.check += sum;
	provider->packed(packet);
}

bool output_open(unsigned kinds, uint32_t flags, const char *deaths)
{
	struct process_start start = {flags, ledger_next_id(), settings.sample, deaths, false};
	provider->identity = (struct identity){settings.recording, fresh_identity()};
	provider->process_start(&start);
	if (!start.accepted && *provider->switches.process_start && !output_is_metered())
		return false;
	output.kinds = kinds;
	output_epoch = ++output.generation;
	output.first_id = start.first_id;
	output.gone = output.collections = 0;
	output.check = start.sample;
	output.metered_born = output.metered_gone = 0;
	packer_start(&output.packer, write_packed, start.first_id);
	module_forget_all();
	site_forget_places();
	/* An empty packet tells a reader that sees both kinds which one to count. */
	if (kinds == (KIND_PACKED | KIND_PLAIN)) {
		provider->packed(&output.packer.packet);
		output.packer.packet.sequence++;
	}
	return true;
}

void output_abandon(void)
{
	output.kinds = 0;
	output_epoch = 0;
}

void output_stray_process(void)
{
	provider->identity.process = fresh_identity();
	provider->process_start(&(struct process_start){.flags = WIRE_START_FORKED, .deaths = ""});
}

bool output_is_open(void)
{
	return PEEK(output_epoch) != 0;
}

unsigned output_kinds(void)
{
	return output.kinds;
}

bool output_is_metered(void)
{
	return provider->meter && clock_coarse() < provider->meter->kept_until;
}

static void bring_meter_up_to_date(void)
{
	const uint64_t born = ledger_next_id() - output.first_id;
	provider->meter->born += born - output.metered_born;
	provider->meter->gone += output.gone - output.metered_gone;
	output.metered_born = born;
	output.metered_gone = output.gone;
}

void output_flush(void)
{
	if (output.kinds && provider->meter)
		bring_meter_up_to_date();
	if (output.kinds & KIND_PACKED)
		packer_flush(&output.packer);
}

void output_end(uint32_t flags, uint64_t lost)
{
	output_flush();
	flags |= output.kinds & KIND_PACKED ? WIRE_END_PACKED : 0;
	if (output_is_open())
		provider->process_end(&(struct process_end){flags,
		                                            ledger_next_id() - output.first_id,
		                                            output.gone, lost, output.check});
}

void output_module(const struct module *module)
{
	if (output_is_open())
		provider->module(module);
}

static void output_stack(struct stack *stack)
{
	if (stack->written == output.generation)
		return;
	stack->written = output.generation;
	for (uint32_t i = 0; i < stack->depth; i++)
		module_of((const void *)stack->frames[i]);
	provider->stack(stack);
}

void output_site(const struct site *site)
{
	if (!output.kinds)
		return;
	if (site->caller)
		module_of(site->caller);
	if (site->stack)
		output_stack(site->stack);
	output.check += wire_check(site->number, site->usual_size);
	provider->site(site);
}

static struct object object_of(uint64_t id, detail_t detail)
{
	return (struct object){id, detail_size(detail), site_numbered(detail_site(detail))};
}

/* Beside packed events, plain ones are not read. */
static void check_plain(const struct object *object)
{
	if (output.kinds == KIND_PLAIN)
		output.check += wire_check(object->site->number, object->size);
}

void output_collection(struct collection *collection)
{
	output_flush();
	collection->number = ++output.collections;
	if (!output.kinds)
		return;
	output.check += collection->pause + collection->heap_size + collection->census;
	provider->collection(collection);
}

void output_births(const struct birth *births, size_t count, uint64_t first_id,
                   const struct maker *maker)
{
	output.packer.tag = maker->tag;
	if (output.kinds & KIND_PACKED)
		packer_births(&output.packer, births, count, maker->thread, maker->time,
		              site_usual_sizes.start);
	for (size_t i = 0; output.kinds & KIND_PLAIN && i < count; i++) {
		struct object object = object_of(first_id + i, births[i].detail);
		check_plain(&object);
		provider->instance(&object, maker->thread, maker->tag);
	}
}

static void write_destroy(uint64_t id, detail_t detail, enum wire_cause cause)
{
	struct object object = object_of(id, detail);
	provider->destroy(&object, cause);
}

static bool is_ours(uint64_t id)
{
	return output.kinds && id >= output.first_id;
}

void output_died(uint64_t first_id, size_t count, const detail_t *details)
{
	if (!is_ours(first_id + count - 1))
		return;
	size_t inherited = is_ours(first_id) ? 0 : output.first_id - first_id;
	output.gone += count - inherited;
	if (output.kinds & KIND_PACKED)
		packer_died(&output.packer, first_id + inherited, count - inherited);
	for (size_t i = inherited; output.kinds & KIND_PLAIN && i < count; i++)
		write_destroy(first_id + i, details[i], WIRE_CAUSE_DIED);
}

/* Frees share clock readings as births do, which also keeps the ticker flushing them. */
static uint64_t time_of_free(void)
{
	static uint64_t tick, time;
	if (tick != PEEK(ticker_ticks)) {
		tick = ticker_watch();
		time = clock_now();
	}
	return time;
}

void output_freed(uint64_t id, const detail_t *detail)
{
	if (!is_ours(id))
		return;
	output.gone++;
	if (output.kinds & KIND_PACKED)
		packer_freed(&output.packer, id, time_of_free());
	if (output.kinds & KIND_PLAIN)
		write_destroy(id, *detail, WIRE_CAUSE_FREED);
}

void output_resized(uint64_t id, detail_t *detail, size_t size)
{
	if (!is_ours(id))
		return;
	if (output.kinds & KIND_PACKED)
		packer_resized(&output.packer, id, size);
	if (output.kinds & KIND_PLAIN) {
		*detail = detail_make(detail_site(*detail), size);
		struct object object = object_of(id, *detail);
		check_plain(&object);
		provider->resize(&object);
	}
}
