// The findings. Each begins with a link to what it is about.
const FINDING_CARDS = {gc_time: 'tune-section', fragmentation: 'parts-section', native_growth: 'memory-section',
	unreturned_memory: 'memory-section'};

// Returns the change of the selection that shows a finding's objects, or null if it has none.
function subjectOf({name, site, holder}) {
	const has = (rows, wanted) => rows.some(row => row.name === wanted);
	if (has(data.types, name))
		return {type: name};
	const place = [name, site].find(wanted => has(data.sites, wanted));
	if (place !== undefined)
		return {site: place};
	const root = [name, holder].find(wanted => has(holders, wanted));
	return root === undefined ? null : {holder: root};
}

function concerns(subject, chosen) {
	const [[kind, name]] = Object.entries(subject);
	return kind === 'holder' ? chosen.holdings.some(({holder}) => holder.name === name)
		: chosen.pairs.some(pair => pair[kind].name === name);
}

// A finding about the whole run leads to the card that shows it.
function linkToCard(finding, title) {
	const onclick = event => {
		event.preventDefault();
		const card = [FINDING_CARDS[finding.kind], 'heap-section'].map(byId).find(section => section && !section.hidden);
		card?.scrollIntoView();
		card?.focus();
	};
	return element('a', {href: addressOf(selection), onclick}, title);
}

function findingItem(finding, subject, number) {
	const words = finding.kind === 'gc_time' ? "collector's time" : finding.kind.replaceAll('_', ' ');
	const title = words[0].toUpperCase() + words.slice(1) + (finding.share === '-' ? '' : `: ${finding.share} of the ${finding.share_of}`);
	const link = subject ? linkTo({...NO_NAMES, ...subject}, title) : linkToCard(finding, title);
	// The sentence is as good a target as the link, unless the click was to select some of it.
	const onclick = ({target}) => {
		if (!target.closest('a, code') && getSelection().isCollapsed)
			link.click();
	};
	return element('li', {value: number, onclick}, link, textNodes(finding.text),
		finding.command ? element('code', {}, '$ ', textNodes(finding.command)) : []);
}

function drawFindings(chosen) {
	const items = data.findings.flatMap((finding, i) => {
		const subject = subjectOf(finding);
		return !isNarrowed() || (subject && concerns(subject, chosen)) ? findingItem(finding, subject, i + 1) : [];
	});
	const unlisted = isNarrowed() ? 0 : data.findings_in_all - data.findings.length;
	byId('findings').replaceChildren(...items.concat(
		unlisted ? element('li', {}, `And ${unlisted} more, which gclife report --json lists.`) : []));
}
