"""Pages that need Chrome."""

from tests.support.server import prose

# Each link is put together at run time, so that it cannot be guessed from the script's text.
HELPERS = """const link = (name, style = '') => `<a style="display:block;${style}" href="${location.origin}${'/'}p-${name}">${name}</a>`;
    const add = (html, where = r) => where.insertAdjacentHTML('beforeend', html);
    const get = (name, options) => fetch('/' + name, options).then(reply => reply.text());"""


def scripted(code, html=""):
    return f'<!doctype html>{html}<div id="r"></div><script>{HELPERS}{code}</script>'


def article(name, code, html=""):
    """Plenty to read, so no shell."""
    return scripted(code, f"<title>{name}</title>{prose(name, 80)}{html}")


def found(*names):
    return sorted(["/", *(f"/p-{name}" for name in names)])


def rendered(project):
    return sorted(path for path, record in project.records.items() if record["rendered"])
