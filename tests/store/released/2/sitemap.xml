<?xml version="1.0" encoding="UTF-8"?>
<!-- Written by sitechart -->
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
<url><loc>https://site.test/</loc><lastmod>2024-06-02T00:00:00+00:00</lastmod></url>
<url><loc>https://site.test/app.html</loc><lastmod>2024-01-02T00:00:00+00:00</lastmod></url>
<url><loc>https://site.test/blue.html</loc><lastmod>2024-02-02T00:00:00+00:00</lastmod></url>
<url><loc>https://site.test/green.html</loc><lastmod>2024-03-02T00:00:00+00:00</lastmod></url>
<url><loc>https://site.test/grey.html</loc><lastmod>2024-04-02T00:00:00+00:00</lastmod></url>
<url><loc>https://site.test/pink.html</loc><lastmod>2024-07-02T00:00:00+00:00</lastmod></url>
<url><loc>https://site.test/red.html</loc><lastmod>2024-08-02T00:00:00+00:00</lastmod></url>
<url><loc>https://site.test/teal.html</loc><lastmod>2024-09-02T00:00:00+00:00</lastmod></url>
</urlset>
