<?xml version="1.0" encoding="UTF-8"?>
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
<url><loc>https://site.test/</loc><lastmod>2024-01-02T00:00:00+00:00</lastmod></url>
<url><loc>https://site.test/a.html?b=2&amp;z=1</loc><lastmod>2023-05-06T00:00:00+00:00</lastmod></url>
<url><loc>https://site.test/app.html</loc><lastmod>2027-01-02T16:44:59+00:00</lastmod></url>
<url><loc>https://site.test/b.html</loc><lastmod>2027-01-02T16:44:59+00:00</lastmod></url>
</urlset>
