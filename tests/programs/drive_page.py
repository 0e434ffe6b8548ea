"""usage: drive_page.py CHECK...

Drives ./page.html in Chromium with real keys and clicks. The checks hold it to ./types.json and
./sites.json from gclife report, and to ./holders.json from gclife holders.
"""
import json
import os
import re
import subprocess
import sys

PAGE = 'page.html'


def find(selector, text=''):
    return f'[...document.querySelectorAll({selector!r})].find(node => node.textContent.startsWith({text!r}))'


class Browser:
    def __init__(self):
        commands, self.to_browser = os.pipe()
        self.from_browser, answers = os.pipe()
        self.process = subprocess.Popen(
            ['bash', '-c', f'exec "$@" 3<&{commands} 4>&{answers}', 'bash', 'chromium-headless-shell', '--no-sandbox',
             '--disable-gpu', '--disable-smooth-scrolling', '--host-resolver-rules=MAP * ~NOTFOUND', '--remote-debugging-pipe', 'about:blank'],
            pass_fds=(commands, answers), stderr=subprocess.DEVNULL)
        os.close(answers)
        self.unread, self.serial, self.session = b'', 0, {}
        target = self.send('Target.createTarget', url='about:blank')['targetId']
        self.session = self.send('Target.attachToTarget', targetId=target, flatten=True)
        self.send('Runtime.enable')
        self.send('Page.enable')

    def receive(self):
        while b'\0' not in self.unread:
            more = os.read(self.from_browser, 1 << 16)
            assert more, 'the browser has ended'
            self.unread += more
        text, self.unread = self.unread.split(b'\0', 1)
        message = json.loads(text)
        assert message.get('method') != 'Runtime.exceptionThrown' and 'error' not in message, message
        return message

    def send(self, method, **params):
        self.serial += 1
        os.write(self.to_browser, json.dumps({'id': self.serial, 'method': method, 'params': params, **self.session}).encode() + b'\0')
        while (message := self.receive()).get('id') != self.serial:
            pass
        return message['result']

    def open(self, path=PAGE, width=1280, theme='light', address=''):
        self.send('Emulation.setDeviceMetricsOverride', width=width, height=900, deviceScaleFactor=1, mobile=False)
        self.send('Emulation.setEmulatedMedia', features=[{'name': 'prefers-color-scheme', 'value': theme}])
        self.send('Page.navigate', url=f'file://{os.path.abspath(path)}?{self.serial}{address}')
        while self.receive().get('method') != 'Page.loadEventFired':
            pass

    def value(self, expression):
        result = self.send('Runtime.evaluate', expression=expression, returnByValue=True, awaitPromise=True)
        assert 'exceptionDetails' not in result, result
        return result['result'].get('value')

    def click(self, selector, text=''):
        """Clicks the first match that begins with the text."""
        x, y = self.value(f"""{{const node = {find(selector, text)}; node.scrollIntoView({{block: 'center', inline: 'center'}});
            const box = node.getClientRects()[0]; [box.left + Math.min(5, box.width / 2), box.top + box.height / 2]}}""")
        for kind in 'mousePressed', 'mouseReleased':
            self.send('Input.dispatchMouseEvent', type=kind, x=x, y=y, button='left', clickCount=1)

    def navigate(self, action, *arguments):
        """Does something that changes the address, and waits until the page has followed it."""
        self.value("void (window.followed = new Promise(done => addEventListener('hashchange', () => done(), {once: true})))")
        action(*arguments)
        self.value('Promise.race([followed, new Promise((_, fail) => setTimeout(fail, 60000))])')

    def follow(self, selector, text=''):
        self.navigate(self.click, selector, text)

    def back(self):
        self.navigate(self.value, 'history.back()')

    def press(self, key):
        code = {'Backspace': 8, 'Tab': 9, 'Enter': 13, 'ArrowUp': 38, 'ArrowDown': 40}.get(key, 0)
        text = {'text': key} if len(key) == 1 else {'text': '\r'} if key == 'Enter' else {}
        self.send('Input.dispatchKeyEvent', type='keyDown', key=key, windowsVirtualKeyCode=code, **text)
        self.send('Input.dispatchKeyEvent', type='keyUp', key=key, windowsVirtualKeyCode=code)

    def type(self, selector, text):
        """Replaces a field's text. Each key redraws the page, so only the last is a key of its own."""
        self.value(f'{{const field = {find(selector)}; field.focus(); field.select()}}')
        if len(text := str(text)) > 1:
            self.send('Input.insertText', text=text[:-1])
        self.press(text[-1:] or 'Backspace')

    def type_span(self, start, end):
        self.type('#from', start)
        self.type('#to', end)
        self.press('Tab')

    def bounds(self):
        return self.value("['from', 'to'].map(id => byId(id).valueAsNumber)")

    def born(self):
        return int(self.value("byId('totals').value").split()[0].replace(',', ''))

    def cells(self, table):
        return self.value(f"[...byId('{table}').querySelectorAll('tbody tr')].map(row => [...row.cells].map(cell => cell.textContent))")

    def names(self, table):
        return sorted(row[0] for row in self.cells(table))

    def boxes(self, graph):
        return self.value(f"[...byId('{graph}').querySelectorAll('button')].map(box => box.title.split('\\n'))")

    def curves(self, chart):
        return sorted(self.value(f"Chart.getChart(byId('{chart}').querySelector('canvas')).data.datasets.map(set => set.label)"))

    def is_in_view(self, expression):
        return self.value(f"""{{const node = {expression}, box = node.getClientRects()[0];
            const top = document.elementFromPoint(box.left + box.width / 2, box.top + box.height / 2);
            box.top >= 0 && box.bottom <= innerHeight && node.contains(top)}}""")

    def view(self):
        return [self.born(), self.cells('types'), self.cells('sites'), self.cells('holders'), self.boxes('allocated'), self.curves('heap')]


def load(name):
    with open(f'{name}.json') as file:
        return json.load(file)


def row_of(report, name):
    return next(row for row in load(report)['rows'] if row['name'] == name)


def equal(got, expected):
    assert got == expected, f'got {got!r}, expected {expected!r}'


def check_spans(browser):
    browser.open()
    width, end = browser.value('data.width / 1e6'), browser.bounds()[1]
    browser.type_span(0, int(2 * width))
    browser.type_span(int(10 * width), int(20 * width))
    equal(browser.bounds(), [10 * width, 20 * width])
    browser.type('#to', '')
    browser.press('Tab')
    equal(browser.bounds(), [10 * width, end])
    browser.type_span('', int(20 * width))
    equal(browser.bounds(), [0, 20 * width])
    # Two spans that adjoin have each object once, wherever in a bin they meet.
    for cut in 10.3 * width, 10.7 * width:
        browser.type_span('', f'{cut:.2f}')
        before = browser.born()
        browser.click('#whole')
        browser.type_span(f'{cut:.2f}', '')
        equal(before + browser.born(), load('types')['total']['born'])


def check_small_spans(browser):
    browser.open()
    width, bins, first = browser.value('[data.width / 1e6, data.bins, pairs[0].cells[0]]')
    for start, end in (0.1, 0.3), (0.6, 0.8), (0.5, 0.5):
        browser.type_span(f'{(first + start) * width:.2f}', f'{(first + end) * width:.2f}')
        equal(browser.bounds(), [first * width, (first + 1) * width])
        assert browser.born() > 0
    for field, key, expected in ('#from', 'ArrowUp', (1, 2)), ('#to', 'ArrowUp', (1, 3)), ('#from', 'ArrowDown', (0, 3)):
        browser.click(field)
        browser.press(key)
        equal(browser.bounds(), [(first + edge) * width for edge in expected])
        equal(browser.value('[selection.span.from, selection.span.to]'), [first + edge for edge in expected])
    browser.type_span(int(bins * width), '')
    equal(browser.bounds(), [(bins - 1) * width, bins * width])


def check_first_click(browser):
    browser.open()
    browser.type('#to', int(browser.bounds()[1] / 2))
    browser.click('#types th:nth-child(2) button')
    equal(browser.value("byId('types').querySelector('[aria-sort]').textContent"), 'born')
    browser.open()
    browser.type('#to', int(browser.bounds()[1] / 2))
    browser.click('#whole')
    equal(browser.born(), load('types')['total']['born'])


def check_search(browser):
    browser.open()
    shared = next(row for row in load('sites')['rows'] if len(row['types']) == 2)
    for name in shared['types']:
        browser.type('#search', name)
        equal([[row[0], row[2], row[3]] for row in browser.cells('sites')], [[shared['name'], name, f"{row_of('types', name)['born']:,}"]])
        equal([box for box, _ in browser.boxes('allocated') if box.startswith('struct')], [name])
    browser.type('#search', 'log_in')
    equal([browser.names('types'), browser.names('holders')], [['struct session'], ['sessions']])
    browser.type('#search', 'no such thing')
    equal(browser.value("[byId('scope').textContent, document.querySelectorAll('section:not([hidden])').length]"), ['Nothing matches.', 0])
    browser.back()
    equal([browser.value("byId('search').value"), browser.born()], ['', load('types')['total']['born']])


def check_links(browser):
    browser.open()
    whole, session = browser.view(), row_of('types', 'struct session')
    site, = (row['name'] for row in load('sites')['rows'] if 'struct session' in row['types'])
    for selector, text, curve in (('#findings li', '', site), ('#types a', 'struct session', site),
                                  ('#sites a', site, 'struct session'), ('#holders a', 'sessions', 'struct session')):
        browser.follow(selector, text)
        equal([browser.born(), browser.names('types'), browser.names('sites')], [session['born'], ['struct session'], [site]])
        equal([browser.names('holders'), browser.curves('heap'), browser.curves('survival')], [['sessions'], [curve], [curve]])
        equal([box.split()[0] for box, _ in browser.boxes('allocated')[-4:]], ['main', 'log_in', site, 'struct'])
        assert browser.is_in_view(find('#choices a'))
        narrowed, address = browser.view(), browser.value('location.hash')
        browser.back()
        equal(browser.view(), whole)
        equal(browser.value('document.activeElement.hash'), address)
    browser.open(address=address)
    equal(browser.view(), narrowed)
    browser.follow('#choices a')
    equal(browser.view(), whole)
    browser.click('#allocated button', 'struct pear')
    browser.follow('#allocated-chosen a')
    equal(browser.names('types'), ['struct pear'])


def check_small_stacks(browser):
    browser.open(width=390)
    # The rare type has 16 bytes of 12 MB, and forty larger ones are beside it.
    for _ in range(10):
        boxes = [name for name, _ in browser.boxes('allocated')]
        if 'struct rare' in boxes:
            break
        browser.click(f"#allocated button:nth-child({max(i for i, name in enumerate(boxes) if name.endswith(' smaller')) + 1})")
    assert 'struct rare' in boxes and any(name.startswith('seldom') for name in boxes), boxes
    browser.type('#search', 'rare')
    equal([name.split()[0] for name, _ in browser.boxes('allocated')[-4:]], ['main', 'seldom', 'shop.c:6', 'struct'])


def check_holders(browser):
    browser.open()
    holders = load('holders')
    expected = {holder['name']: holder['retained_bytes'] for holder in holders['holders'] if holder['retained_bytes']}
    shared, = (group['bytes'] for group in holders['shared'] if sorted(group['holders']) == ['first_owner', 'second_owner'])
    browser.value('holderTable.most = Infinity; holderTable.draw()')
    rows = browser.value("[...byId('holders').querySelectorAll('tbody tr')].map(({cells}) => [cells[0].textContent, cells[1].textContent, cells[3].title, cells[3].textContent])")
    equal({name: int(exact.replace(',', '')) for name, kind, exact, _ in rows if kind != 'shared'}, expected)
    equal([exact for name, _, exact, _ in rows if 'first_owner' in name and 'second_owner' in name], [f'{shared:,}'])
    boxes = {name: figures.split(',')[0] for name, figures in browser.boxes('retained')}
    for name, kind, _, shown in rows[:2]:
        equal(boxes[name if kind != 'shared' else browser.value("holders.find(holder => holder.sharers).name")], shown)
    browser.follow('#holders a', 'second_owner')
    equal([[row[0], row[-1]] for row in browser.cells('types')], [['struct big', '50 kB']])


def check_peaks(browser):
    browser.open()
    titles = browser.value("[...byId('types').querySelectorAll('tbody tr')].map(({cells}) => [cells[0].textContent, cells[7].title])")
    equal(titles, [[name, f"{row_of('types', name)['peak_bytes']:,}"] for name, _ in titles])
    growth, = (finding for finding in load('types')['findings'] if finding['kind'] == 'growth')
    shown = re.fullmatch(r'Growth: >?(\d+)% of the heap', browser.value(find('#findings a', 'Growth') + '.textContent'))
    assert abs(int(shown[1]) - 100 * growth['share']) <= 1, (shown, growth)
    equal(browser.boxes('peak')[0][1].split(',')[0], browser.value(f"showBytes({load('types')['total']['peak_bytes']})"))


def check_places(browser):
    for width in 390, 1400:
        browser.open(width=width)
        equal(browser.value("""{
            const texts = document.createTreeWalker(document.querySelector('body'), NodeFilter.SHOW_TEXT), lines = [];
            while (texts.nextNode())
                for (const {index, 0: place} of texts.currentNode.data.matchAll(/shop\\.c:\\d+/g)) {
                    const range = new Range();
                    range.setStart(texts.currentNode, index);
                    range.setEnd(texts.currentNode, index + place.length);
                    lines.push(new Set([...range.getClientRects()].map(box => box.top)).size);
                }
            [lines.length > 15, Math.max(...lines)]}"""), [True, 1])


def check_focus_when_narrow(browser):
    browser.open(width=390)
    browser.type('#search', 'deep')
    browser.click('#allocated button', 'all')
    for _ in range(62):
        browser.press('ArrowDown')
        assert browser.is_in_view('document.activeElement') and browser.is_in_view("byId('allocated-chosen')")
    equal(browser.value("byId('allocated-chosen').textContent.split(':')[0]"), 'struct deep')
    browser.type('#search', '')
    browser.value(find('#types > button') + '.focus()')
    browser.press('Enter')
    equal(browser.value("document.activeElement.closest('#types tr').sectionRowIndex"), 15)
    assert browser.is_in_view('document.activeElement')


def check_totals(browser):
    browser.open()
    equal(browser.value("sumOf(chosenParts().stacks, selection.span).aliveBytes"), load('types')['total']['alive_bytes'])
    equal(browser.names('types'), sorted(row['name'] for row in load('types')['rows']))


def check_cards(browser):
    """Prints the cards that are shown, each of which must have something in it."""
    browser.open()
    cards = browser.value("""[...document.querySelectorAll('section:not([hidden])')].map(card => [card.id,
        Boolean(card.querySelector('tbody tr, .flames button, #memory-peak:not(:empty)') || Chart.getChart(card.querySelector('canvas'))?.data.datasets.length)])""")
    equal([name for name, has_content in cards if not has_content], [])
    print(*(name.removesuffix('-section') for name, _ in cards))


def check_keyboard(browser):
    browser.open(address='#search=session')
    stops = []
    while len(stops) < 300 and 'paths' not in stops:
        browser.press('Tab')
        stops.append(browser.value("document.activeElement.closest('[id]')?.id"))
        if stops[-1] == 'heap-legend' and stops.count('heap-legend') == 1:
            browser.press('Enter')
            equal(browser.value("[heap.isDatasetVisible(0), document.activeElement.ariaPressed]"), [False, 'false'])
        if stops[-1] == 'allocated':
            for key in 'ArrowDown', 'ArrowDown', 'ArrowUp', 'Enter':
                browser.press(key)
            equal(browser.value("[document.activeElement.title.split('\\n')[0], zooms.allocated.length]"), ['_start', 1])
    equal([stops.count(graph) for graph in ('allocated', 'peak', 'surviving', 'retained')], [1, 1, 1, 1])
    assert browser.value("[...byId('allocated').querySelectorAll('button')].some(box => /^main \\(.*\\.c:\\d+\\)/.test(box.textContent))")


def check_narrow_and_dark(browser):
    browser.open(width=390, theme='dark')
    equal(browser.value('document.documentElement.scrollWidth <= 390'), True)
    equal(browser.value("""['heap', 'heat', 'survival'].filter(id => {
        const {ctx, scales: {x}, width} = Chart.getChart(byId(id).querySelector('canvas'));
        const edges = x.ticks.flatMap(({label}, i) => [-0.5, 0.5].map(side => x.getPixelForTick(i) + side * ctx.measureText(label).width));
        return x.ticks.length < 2 || [-1, ...edges].some((edge, i) => edge > (edges[i] ?? width + 1));
    })"""), [])
    levels = browser.value("['backgroundColor', 'color'].map(name => parseInt(getComputedStyle(document.body)[name].slice(4)))")
    equal([levels[0] < 60, levels[1] > 200, browser.value("Chart.defaults.color === themed('quiet')")], [True] * 3)


def main(*checks):
    browser = Browser()
    try:
        for check in checks:
            globals()[f'check_{check}'](browser)
    finally:
        browser.session = {}
        browser.send('Browser.close')
        browser.process.wait()


if __name__ == '__main__':
    main(*sys.argv[1:])
