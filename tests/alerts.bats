#!/usr/bin/env bats
# The shipped alert rules, with Prometheus on loopback.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/helpers.bash"
# shellcheck source=tests/server.bash
. "$BATS_TEST_DIRNAME/server.bash"
# shellcheck source=tests/metrics.bash
. "$BATS_TEST_DIRNAME/metrics.bash"

rules=$prefix/share/gclife/gclife.rules.yml

teardown() {
	touch enough
	end_started
}

# Both services replace the entries of a full cache all the time. The orders are given beside that.
orders() {
	echo e2000
	until [ -e enough ]; do
		printf '%s\n' e100 r100 "$@" c1
		sleep 0.1
	done
}

start_service() {
	gclife record -q -o "$1" --listen 0 -- "$BATS_FILE_TMPDIR/server" < <(orders "${@:2}" 3>&-) >/dev/null 2>"$1.log" 3>&- &
	started+=("$!")
}

prometheus_port() { ss -Htlnp | sed -n "s/.*127.0.0.1:\([0-9]*\) .*pid=$prometheus,.*/\1/p" | grep .; }

ask() { get /api/v1/query --data-urlencode "query=$1" | jq -c "[.data.result[] | $2] | sort"; }

has_fired() { [ "$(ask 'ALERTS{alertstate="firing"}' .metric.alertname 2>/dev/null)" = '["GclifeTypeKeepsGrowing"]' ]; }

@test "Prometheus scrapes two services, and the rule fires for the one that leaks" {
	needs prometheus
	build_metered
	start_service leaky s100
	start_service healthy
	leaky=$(address_in leaky.log) healthy=$(address_in healthy.log)
	sed -E 's/\b10m\b/1s/g; s/\b30m\b/1500ms/g; s/\b60m\b/3s/g' "$rules" >rules.yml
	cat >prometheus.yml <<-E
		global: {scrape_interval: 250ms, scrape_timeout: 250ms, evaluation_interval: 250ms}
		rule_files: [rules.yml]
		scrape_configs: [{job_name: gclife, static_configs: [{targets: ['$leaky', '$healthy']}]}]
	E
	in_background prometheus --config.file=prometheus.yml --storage.tsdb.path=data --web.listen-address=127.0.0.1:0 2>prometheus.log
	prometheus=$!
	address=127.0.0.1:$(wait_for prometheus_port)
	wait_for has_fired || wait_for has_fired
	equal "$(ask 'count_over_time(ALERTS{alertstate="firing"}[5m])' '.metric | [.instance, .type]')" "[[\"$leaky\",\"struct session\"]]"
	equal "$(ask 'max_over_time(gclife_live_bytes{type="struct entry"}[5m]) >= 2e6' .metric.instance)" \
		"$(jq -cn '$ARGS.positional | sort' --args "$leaky" "$healthy")"
}

@test "over hours, the rules pass over a cache that fills and over bursts" {
	needs promtool
	cat >hours.yml <<-E
		rule_files: ['$rules']
		evaluation_interval: 1m
		tests:
		  - interval: 1m
		    input_series:
		      - {series: 'gclife_live_bytes{type="slow leak"}', values: 2000000+2000x300}
		      - {series: 'gclife_live_bytes{type="cache"}', values: 0x60 0+5000000x20 100000000x220}
		      - {series: 'gclife_live_bytes{type="bursts"}', values: $(for i in {1..60}; do echo -n "2000000 ${i}0000000x3 "; done)}
		      - {series: 'gclife_resident_bytes{part="malloc"}', values: 0+100000x300}
		      - {series: 'gclife_resident_bytes{part="stacks"}', values: 0x100 90000000x200}
		      - {series: 'gclife_partial{reason="lost_records"}', values: 0x200 1x100}
		      - {series: 'gclife_partial{reason="no_collection"}', values: 1x300}
		    promql_expr_test:
		      - expr: max_over_time(ALERTS{alertstate="firing"}[5h])
		        eval_time: 300m
		        exp_samples:
		          - {value: 1, labels: '{alertname="GclifeTypeKeepsGrowing", alertstate="firing", severity="warning", type="slow leak"}'}
		          - {value: 1, labels: '{alertname="GclifeNativeMemoryKeepsGrowing", alertstate="firing", severity="warning", part="malloc"}'}
		          - {value: 1, labels: '{alertname="GclifeFiguresArePartial", alertstate="firing", severity="info", reason="lost_records"}'}
	E
	promtool test rules hours.yml
}
