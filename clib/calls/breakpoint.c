#include "breakpoint.h"

#include "call_output.h"
#include "totals.h"
#include "tracers.h"

_Atomic unsigned kinds_by_address;
static struct region units;
static size_t unit_count;

static const struct gclife_definition *entry_at(const struct gclife_unit *unit, size_t index)
{
	return (const void *)((const char *)unit->gclife_definitions +
	                      index * unit->gclife_definition_size);
}

static const char *source_at(const struct gclife_unit *unit, size_t index)
{
	const bool has_field =
	        unit->gclife_definition_size > offsetof(struct gclife_definition, gclife_source);
	const char *source = has_field ? entry_at(unit, index)->gclife_source : NULL;
	return source ? source : "";
}

static struct gclife_function definition_at(const struct gclife_unit *unit, size_t index)
{
	const struct gclife_definition *at = entry_at(unit, index);
	return (struct gclife_function){at->gclife_module,
	                                at->gclife_name,
	                                at->gclife_parameters,
	                                at->gclife_file,
	                                at->gclife_line,
	                                (int)at->gclife_arity,
	                                NULL};
}

static void publish(struct function *function)
{
	unsigned active = function->kinds & ~function->paused;
	for (unsigned kind = 0; kind < KIND_COUNT; kind++) {
		if (!(active >> kind & 1))
			continue;
		const struct pattern *pattern = &rules[(uint32_t)function->filters[kind]]->pattern;
		if (pattern->term_count)
			active |= CONDITIONAL;
		if (1U << kind == GCLIFE_TRACE && (pattern->extras || *pattern->tracer))
			active |= DETAILED;
	}
	function->was_set |= function->kinds != 0;
	function->active = active;
}

static void arm(struct function *function, unsigned kinds, uint32_t rule)
{
	const uint64_t places = pattern_places(&rules[rule]->pattern, &function->is);
	for (unsigned kind = 0; kind < KIND_COUNT; kind++)
		if (kinds >> kind & 1)
			function->filters[kind] = places << 32 | rule;
	function->kinds |= kinds;
	function->paused &= ~kinds;
}

/* Applies the existing rules to a function that has only just got its struct function. */
static void catch_up(struct function *function)
{
	uint64_t latest[KIND_COUNT] = {0};
	for (uint32_t number = 0; number < rules_count(); number++) {
		struct rule *rule = rules[number];
		if (!pattern_matches(&rule->pattern, &function->is))
			continue;
		rule->matched++;
		for (unsigned kind = 0, bit = 1; kind < KIND_COUNT; kind++, bit *= 2) {
			if (rule->order[kind] <= latest[kind])
				continue;
			latest[kind] = rule->order[kind];
			function->kinds &= ~bit;
			arm(function, rule->set & bit, number);
		}
	}
	publish(function);
}

/*
 * Creates a struct function for each of the unit's functions that match, and updates their
 * switches. Returns false if there is no room.
 */
static bool update_unit(const struct gclife_unit *unit, const struct pattern *pattern)
{
	for (size_t i = 0; i < unit->gclife_count; i++) {
		const struct gclife_function definition = definition_at(unit, i);
		if (!pattern_matches(pattern, &definition))
			continue;
		bool is_new;
		struct function *function = function_defined(&definition, unit->gclife_host,
		                                             source_at(unit, i), &is_new);
		if (!function)
			return false;
		if (is_new)
			catch_up(function);
		atomic_thread_fence(memory_order_release);
		unit->gclife_switches[i] =
		        function->kinds & ~function->paused ? function->number : 0;
	}
	return true;
}

static bool update_all_units(const struct pattern *pattern)
{
	for (size_t i = 0; i < unit_count; i++)
		if (!update_unit(((const struct gclife_unit **)units.start)[i], pattern))
			return false;
	return true;
}

const struct pattern *breakpoint_find(const char *text, long *error)
{
	static struct pattern pattern;
	*error = pattern_parse(&pattern, text) ? GCLIFE_MALFORMED
	         : update_all_units(&pattern)  ? 0
	                                       : GCLIFE_NO_ROOM;
	return *error ? NULL : &pattern;
}

static void remember(struct rule *rule, enum action action, unsigned kinds, long matched)
{
	static uint64_t order;
	order++;
	for (unsigned kind = 0; kind < KIND_COUNT; kind++)
		if (kinds >> kind & 1)
			rule->order[kind] = order;
	rule->set = action == ACTION_SET ? rule->set | kinds : rule->set & ~kinds;
	rule->matched = (uint32_t)matched;
}

static void act(struct function *function, enum action action, unsigned kinds, uint32_t rule)
{
	if (action == ACTION_SET)
		arm(function, kinds, rule);
	if (action == ACTION_CLEAR)
		function->kinds &= ~kinds;
	function->paused = function->kinds & (action == ACTION_PAUSE ? function->paused | kinds
	                                                             : function->paused & ~kinds);
	publish(function);
	if (action == ACTION_CLEAR || action == ACTION_RESTART)
		totals_restart(function, kinds);
}

static const char *const actions[] = {"set", "clear", "pause", "restart"};

static long change(enum action action, unsigned kinds, const char *text,
                   const struct pattern *pattern)
{
	const bool is_kept = action == ACTION_SET || action == ACTION_CLEAR;
	const uint32_t rule = is_kept ? rule_for(text, pattern) : 0;
	if (rule == MAX_RULES && action == ACTION_SET)
		return GCLIFE_NO_ROOM;
	const bool is_heard = call_output_open();
	long matched = 0;
	for (uint32_t number = 1; number <= function_count; number++) {
		if (!functions[number]->is.address &&
		    pattern_matches(pattern, &functions[number]->is)) {
			act(functions[number], action, kinds, rule);
			matched++;
		}
	}
	update_all_units(pattern);
	if (is_kept && rule < MAX_RULES)
		remember(rules[rule], action, kinds, matched);
	if (action == ACTION_SET && kinds & (GCLIFE_TRACE | GCLIFE_META))
		lttng_tracer_follow_threads();
	if (is_heard)
		call_output_breakpoint(actions[action], kinds, text, matched);
	return matched;
}

long breakpoint_change(enum action action, unsigned kinds, const char *text)
{
	long error;
	const struct pattern *pattern = breakpoint_find(text, &error);
	if (!pattern)
		return error;
	if (!kinds || kinds > GCLIFE_ALL_KINDS)
		return GCLIFE_MALFORMED;
	if (action == ACTION_SET && *pattern->tracer && !tracers_named(pattern->tracer))
		return GCLIFE_NO_TRACER;
	return change(action, kinds, text, pattern);
}

void breakpoint_preset(unsigned kind, const char *text)
{
	long result;
	const struct pattern *pattern = breakpoint_find(text, &result);
	if (pattern)
		result = change(ACTION_SET, kind, text, pattern);
	if (result >= 0 && !pattern->term_count)
		kinds_by_address |= kind & (GCLIFE_COUNT | GCLIFE_TIME | GCLIFE_TRACE);
	if (result < 0 && call_output_open())
		call_output_breakpoint("set", kind, text, result);
}

void breakpoint_load(const struct gclife_unit *unit)
{
	bool is_whole = region_reserve(&units, (unit_count + 1) * sizeof unit);
	if (is_whole)
		((const struct gclife_unit **)units.start)[unit_count++] = unit;
	for (uint32_t i = 0; i < rules_count(); i++) {
		const struct rule *rule = rules[i];
		const uint32_t before = function_count;
		if (rule->set && !(is_whole = is_whole && update_unit(unit, &rule->pattern)))
			call_output_lose(WIRE_CALLS_NO_MEMORY);
		for (uint32_t j = i;
		     function_count > before && j < rules_count() && call_output_open(); j++)
			call_output_breakpoint("set", rules[j]->set, rules[j]->text,
			                       rules[j]->matched);
	}
}

/*
 * The unit's switches are left as they are, since other destructors may still call its functions.
 */
void breakpoint_unload(const struct gclife_unit *unit)
{
	const struct gclife_unit **all = units.start;
	for (size_t i = unit_count; i-- > 0;) {
		if (all[i] == unit) {
			all[i] = all[--unit_count];
			return;
		}
	}
}
