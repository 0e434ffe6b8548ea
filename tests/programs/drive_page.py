"""usage: drive_page.py PAGE REPORT SITES

Drives an exported page in Chromium with real keys and clicks, and holds it to the JSON of
gclife report, by type and by site.
"""
import json
import os
import subprocess
import sys


class Browser:
    def __init__(self):
        commands, self.to_browser = os.pipe()
        self.from_browser, answers = os.pipe()
        self.process = subprocess.Popen(
            ['bash', '-c', f'exec "$@" 3<&{commands} 4>&{answers}', 'bash', 'chromium-headless-shell', '--no-sandbox',
             '--disable-gpu', '--host-resolver-rules=MAP * ~NOTFOUND', '--remote-debugging-pipe', 'about:blank'],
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

    def open(self, path, width=1280, theme='light'):
        self.send('Emulation.setDeviceMetricsOverride', width=width, height=900, deviceScaleFactor=1, mobile=False)
        self.send('Emulation.setEmulatedMedia', features=[{'name': 'prefers-color-scheme', 'value': theme}])
        self.send('Page.navigate', url=f'file://{os.path.abspath(path)}?{self.serial}')
        while self.receive().get('method') != 'Page.loadEventFired':
            pass

    def value(self, expression):
        result = self.send('Runtime.evaluate', expression=expression, returnByValue=True)
        assert 'exceptionDetails' not in result, result
        return result['result'].get('value')

    def click(self, selector):
        x, y = self.value(f"""{{const node = document.querySelector({selector!r}); node.scrollIntoView({{block: 'center'}});
            const box = node.getBoundingClientRect(); [box.left + 5, box.top + box.height / 2]}}""")
        for kind in 'mousePressed', 'mouseReleased':
            self.send('Input.dispatchMouseEvent', type=kind, x=x, y=y, button='left', clickCount=1)

    def press(self, key):
        code = {'Backspace': 8, 'Tab': 9, 'Enter': 13, 'ArrowUp': 38, 'ArrowDown': 40}.get(key, 0)
        text = {'text': key} if len(key) == 1 else {'text': '\r'} if key == 'Enter' else {}
        self.send('Input.dispatchKeyEvent', type='keyDown', key=key, windowsVirtualKeyCode=code, **text)
        self.send('Input.dispatchKeyEvent', type='keyUp', key=key, windowsVirtualKeyCode=code)

    def type(self, selector, text):
        self.click(selector)
        self.value('document.activeElement.select()')
        for key in str(text) or ['Backspace']:
            self.press(key)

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


def equal(got, expected):
    assert got == expected, f'got {got!r}, expected {expected!r}'


def check_spans(browser, page, report, _):
    browser.open(page)
    width, end = browser.value('data.width / 1e6'), browser.bounds()[1]
    browser.type_span(0, int(2 * width))
    browser.type_span(int(10 * width), int(20 * width))
    equal(browser.bounds(), [10 * width, 20 * width])
    browser.type('#to', '')
    browser.press('Tab')
    equal(browser.bounds(), [10 * width, end])
    browser.type_span('', int(20 * width))
    equal(browser.bounds(), [0, 20 * width])
    # In the first bin with births, and in the last.
    for bin_number in browser.value("{const bins = data.types.flatMap(({cells}) => cells.filter((_, i) => i % 6 === 0)); [Math.min(...bins), Math.max(...bins)]}"):
        for cut in (bin_number + 0.3) * width, (bin_number + 0.7) * width:
            browser.type_span('', f'{cut:.2f}')
            before = browser.born()
            browser.type_span(f'{cut:.2f}', '')
            equal(before + browser.born(), report['total']['born'])


def check_first_click(browser, page, report, _):
    browser.open(page)
    browser.type('#to', int(browser.bounds()[1] / 2))
    browser.click('#types th:nth-child(2) button')
    equal(browser.value("byId('types').querySelector('[aria-sort]').textContent"), 'born')
    browser.open(page)
    browser.type('#to', int(browser.bounds()[1] / 2))
    browser.click('#whole')
    equal(browser.born(), report['total']['born'])


def check_search(browser, page, _, sites):
    browser.open(page)
    shared = next(row for row in sites['rows'] if len(row['types']) == 2)
    for name in shared['types']:
        browser.type('#sites-search', name)
        equal([[row[0], row[3]] for row in browser.cells('sites')], [[shared['name'], f"{shared['born']:,}"]])
    browser.type('#sites-search', 'no such thing')
    equal(browser.cells('sites'), [])
    assert 'Nothing matches' in browser.value("byId('sites').textContent")


def check_keyboard(browser, page, *_):
    browser.open(page)
    stops = []
    while len(stops) < 100 and 'types' not in stops:
        browser.press('Tab')
        stops.append(browser.value("document.activeElement.closest('[id]')?.id"))
        if stops[-1] == 'heap-legend' and stops.count('heap-legend') == 1:
            browser.press('Enter')
            equal(browser.value("[heap.isDatasetVisible(0), document.activeElement.ariaPressed]"), [False, 'false'])
        if stops[-1] == 'allocated':
            for key in 'ArrowDown', 'ArrowDown', 'ArrowUp', 'Enter':
                browser.press(key)
            equal(browser.value("[document.activeElement.title.split('\\n')[0], zooms.allocated.length]"), ['_start', 1])
    equal([stops.count(graph) for graph in ('allocated', 'surviving', 'holders')], [1, 1, 1])
    assert browser.value("[...byId('allocated').querySelectorAll('button')].some(box => /^main \\(.*\\.c:\\d+\\)/.test(box.textContent))")


def check_narrow_and_dark(browser, page, *_):
    browser.open(page, width=390, theme='dark')
    equal(browser.value('document.documentElement.scrollWidth <= 390'), True)
    equal(browser.value("""['heap', 'heat', 'survival'].filter(id => {
        const {ctx, scales: {x}, width} = Chart.getChart(byId(id).querySelector('canvas'));
        const edges = x.ticks.flatMap(({label}, i) => [-0.5, 0.5].map(side => x.getPixelForTick(i) + side * ctx.measureText(label).width));
        return x.ticks.length < 2 || [-1, ...edges].some((edge, i) => edge > (edges[i] ?? width + 1));
    })"""), [])
    levels = browser.value("['backgroundColor', 'color'].map(name => parseInt(getComputedStyle(document.body)[name].slice(4)))")
    equal([levels[0] < 60, levels[1] > 200, browser.value("Chart.defaults.color === themed('quiet')")], [True] * 3)


def main(page, *reports):
    browser = Browser()
    try:
        for check in check_spans, check_first_click, check_search, check_keyboard, check_narrow_and_dark:
            check(browser, page, *(json.load(open(path)) for path in reports))
    finally:
        browser.session = {}
        browser.send('Browser.close')
        browser.process.wait()


if __name__ == '__main__':
    main(*sys.argv[1:])
