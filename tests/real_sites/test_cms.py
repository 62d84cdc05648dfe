import re
import shutil
import urllib.request
from pathlib import Path

from sitechart.core import urls
from tests.real_sites.conftest import crawl_twice, debian, free_port, run, serve_files, venv
from tests.support.project import Project, read_entries
from tests.support.server import prose

PHP = ("php-cli", "php-mysql", "php-sqlite3", "php-xml", "php-mbstring", "php-intl")

WP_CONFIG = """<?php
define('DB_NAME', 'wp'); define('DB_USER', 'root'); define('DB_PASSWORD', ''); define('DB_HOST', '127.0.0.1:%d');
define('WP_HOME', '%s'); define('WP_SITEURL', WP_HOME); define('WP_DEFAULT_THEME', 'twentytwentythree');
define('WP_HTTP_BLOCK_EXTERNAL', true); define('DISABLE_WP_CRON', true); define('AUTOMATIC_UPDATER_DISABLED', true);
$table_prefix = 'wp_';
require_once ABSPATH . 'wp-settings.php';
"""
WP_ROUTER = """<?php
if (is_file(__DIR__ . parse_url($_SERVER['REQUEST_URI'], PHP_URL_PATH))) return false;
require 'index.php';
"""
WP_INSTALL = """<?php
define('WP_INSTALLING', true);
function wp_new_blog_notification() {}
require 'wp-load.php';
require 'wp-admin/includes/upgrade.php';
wp_install('Blog', 'admin', 'admin@blog.test', true, '', 'password');
$wp_rewrite->set_permalink_structure('/%year%/%monthnum%/%postname%/');
$categories = [wp_insert_term('Trees', 'category')['term_id'], wp_insert_term('Coasts', 'category')['term_id']];
foreach (file('texts.txt') as $n => $text) {
    $post = wp_insert_post(['post_title' => "Thé post $n", 'post_content' => $text . ($n == 3 ? "<!--nextpage-->More" : ''),
        'post_status' => 'publish', 'post_author' => 1, 'post_date' => sprintf('2024-%02d-10 10:00:%02d', 1 + $n % 12, $n),
        'post_category' => [$categories[$n % 2]], 'tags_input' => ['tag' . $n % 4]]);
    wp_insert_comment(['comment_post_ID' => $post, 'comment_content' => 'Nice', 'comment_author' => 'Reader']);
}
"""


def fetch_text(url):
    with urllib.request.urlopen(url) as answer:  # noqa: S310 - our own server
        return answer.read().decode()


def compare(listed, own, origin):
    """What we miss of the site's own list, and what we add to it."""
    own = {urls.resolve(url).removeprefix(origin) for url in own}
    print(f"{len(own)} in its own list; missed {sorted(own - set(listed))}; added {sorted(set(listed) - own)}")
    return sorted(own - set(listed)), sorted(set(listed) - own)


def test_wordpress(tmp_path, daemon, days_later):
    debian("wordpress", "wordpress-theme-twentytwentythree", "mariadb-server", *PHP)
    database, port = free_port(), free_port()
    origin = f"http://127.0.0.1:{port}"
    root = shutil.copytree("/usr/share/wordpress", tmp_path / "wp", ignore_dangling_symlinks=True)
    options = ["--no-defaults", f"--datadir={tmp_path}/db", "--user=root"]
    run("mariadb-install-db", *options)
    daemon(
        database,
        "mariadbd",
        *options,
        "--bind-address=127.0.0.1",
        f"--port={database}",
        f"--socket={tmp_path}/s",
        "--skip-grant-tables",
    )
    run("mariadb", f"--socket={tmp_path}/s", "-e", "CREATE DATABASE wp")
    (root / "wp-config.php").write_text(WP_CONFIG % (database, origin))
    (root / "texts.txt").write_text("\n".join(prose(n, 120) for n in range(36)))
    (root / "router.php").write_text(WP_ROUTER)
    daemon(port, "php", "-S", f"127.0.0.1:{port}", "router.php", cwd=root)
    run("php", input=WP_INSTALL, cwd=root)
    run("php", input="<?php require 'wp-load.php'; flush_rewrite_rules();", cwd=root)

    listed = crawl_twice(Project(tmp_path / "project", origin), days_later)
    parts = re.findall("<loc>(.*?)</loc>", fetch_text(origin + "/wp-sitemap.xml"))
    own = [url for part in parts for url in re.findall("<loc>(.*?)</loc>", fetch_text(part))]
    missed, added = compare(listed, own, origin)
    assert missed == []  # the theme never links to the author's archive, but robots.txt names a sitemap that does
    assert [path for path in added if not re.search(r"/page/\d+/$|post-3/2/$", path)] == []


def test_mediawiki(tmp_path, daemon, days_later, monkeypatch):
    debian("mediawiki", *PHP)
    port, root = free_port(), Path("/usr/share/mediawiki")
    origin, settings = f"http://127.0.0.1:{port}", tmp_path / "LocalSettings.php"
    monkeypatch.setenv("MW_CONFIG_FILE", str(settings))

    def maintain(name, *arguments, **options):
        run("php", root / f"maintenance/{name}.php", *arguments, **options)

    options = [
        f"--dbpath={tmp_path}",
        f"--confpath={tmp_path}",
        f"--server={origin}",
        "--scriptpath=",
        "--pass=long-enough-phrase",
    ]
    maintain("install", "--dbtype=sqlite", *options, "Wiki", "Admin")
    settings.write_text(
        settings.read_text() + "\n$wgPingback = false; $wgUseInstantCommons = false; $wgJobRunRate = 0;"
    )
    titles = ["Oak", "Café au lait", "C++ & you", "Help:Editing", "Oak/Leaves", *(f"Topic {n}" for n in range(15))]
    pages = {title: f"{prose(title)} [[Main Page]] [[Unwritten]] [[Category:Things]]" for title in titles}
    pages |= {"Quercus": "#REDIRECT [[Oak]]", "Category:Things": "All things.", "Talk:Oak": "Is it tall?"}
    pages["Main Page"] = " ".join(f"[[{title}]]" for title in [*titles, "Quercus"])
    for title, text in [*pages.items(), ("Oak", pages["Oak"] + " Edited.")]:
        maintain("edit", title, input=text)
    maintain("runJobs")
    maintain("generateSitemap", f"--fspath={tmp_path}/own", "--compress=no", "--skip-redirects")
    daemon(port, "php", "-S", f"127.0.0.1:{port}", cwd=root)

    project = Project(tmp_path / "project", origin)
    listed = crawl_twice(project, days_later)
    own = [url for file in tmp_path.glob("own/*NS_*.xml") for url, _ in read_entries(file)]
    assert compare(listed, own, origin) == ([], [])


def test_mkdocs(project, site, tmp_path, days_later):
    programs = venv(tmp_path / "venv", "mkdocs<2", "mkdocs-material")
    (tmp_path / "docs/guide").mkdir(parents=True)
    for name in "index", "über uns", *(f"guide/step-{n}" for n in range(20)):
        (tmp_path / f"docs/{name}.md").write_text(f"# {name}\n\n{prose(name)}\n\n## More\n\n{prose(name, 90)}")
    theme = "{name: material, font: false, features: [navigation.instant, navigation.footer]}"
    (tmp_path / "mkdocs.yml").write_text(
        f"site_name: Docs\nsite_url: {site.origin}/\nuse_directory_urls: true\ntheme: {theme}"
    )
    run(programs / "mkdocs", "build", cwd=tmp_path)
    serve_files(site, tmp_path / "site")
    site["/%C3%BCber%20uns/"] = site["/über uns/"]
    own = [url for url, _ in read_entries(tmp_path / "site/sitemap.xml")]
    assert compare(crawl_twice(project, days_later), own, site.origin) == ([], [])
