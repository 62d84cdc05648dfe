"""What a "view more" or "next" control says. The patterns are valid in Python and in JavaScript."""

import re

# A page that has one of these is rendered. Each is matched from the start of a label in lower case.
MORE = "|".join(
    [
        r"(view|load|show|see|display|browse|fetch) (\d+ )?(more|older|next)\b(?! (info|detail|option|filter|about))",
        r"(\d+ )?(more|older) (results|posts|jobs|items|products|articles|stories|news|entries|listings|videos|events)",
        r"(mehr|weitere)( \S+){0,2} (laden|anzeigen|zeigen|ansehen)|zeige? mehr|weitere (ergebnisse|artikel|beiträge)",
        r"(voir|charger|afficher|en voir) (plus|davantage|la suite)|plus de résultats|plus d.(articles|offres)",
        r"(ver|cargar|mostrar|carregar|veja) (más|mas|mais)|(más|mais) resultados",
        r"(carica|mostra|vedi|visualizza) (altr[oie]|di più|più)",
        r"meer( \S+)? (laden|tonen|weergeven|bekijken)|(toon|laad|bekijk) meer",
        r"(visa|ladda|vis|last|indlæs|se|hent)( inn)? (mer|mere|fler|flere)\b|(näytä|lataa) lisää",
        r"(pokaż|załaduj|zobacz|wczytaj) więcej|(zobrazit|načíst|zobraziť|načítať) (více|další|viac|ďalšie)",
        r"(vezi|arată|încarcă) mai mult|több betöltése|mutass többet|(φόρτωση|δείτε|εμφάνιση) περισσ|daha fazla",
        r"(показать|загрузить|показати|завантажити) (ещё|еще|больше|ще|більше)",
        r"もっと(見る|みる|読み込む|表示)|さらに(表示|読み込む|見る)|(加载|查看|显示|載入|加載|顯示)更多|더 ?보기",
        r"xem thêm|tải thêm|(ดู|โหลด|แสดง)เพิ่ม|(muat|lihat|tampilkan) lebih banyak|और (देखें|दिखाएं|लोड)|(عرض|تحميل) المزيد",
    ]
)
# These also label carousels and menus, so they are tried only on a page that is rendered anyway.
NEXT = (
    r"((go to )?next( page)?|older|more|(show|view|see) all( .*)?|weiter|nächste( seite)?|mehr"
    r"|(page )?suivante?|siguiente"
    r"|próxim[ao]|seguinte|successiv[ao]|avanti|volgende|nästa|neste|næste|seuraava|następna|další|далее|следующая"
    r"|sonraki|次へ|次のページ|次|下一[页頁]|更多|다음|tiếp|ถัดไป|berikutnya|अगला)$"
)
MORE_NAMES = r"load[_-]?more"  # in an id or class, for a control that shows only an icon
# Arrows, plus signs and the like around a label.
DECORATION = r"^[\s+.…<>«»‹›→↓▼▾⌄]{1,9}|[\s+.…<>«»‹›→↓▼▾⌄]{1,9}$"

_MORE, _NEXT = re.compile(MORE), re.compile(NEXT)
_MORE_NAMES, _DECORATION = re.compile(MORE_NAMES, re.IGNORECASE), re.compile(DECORATION)


def kind_of_control(label: str, names: str) -> str:
    """Either "more", "next" or nothing, by its label and its id and classes."""
    label = _DECORATION.sub("", label.lower())
    if len(label) >= 60:
        return ""
    if _MORE.match(label) if label else _MORE_NAMES.search(names):
        return "more"
    return "next" if _NEXT.match(label) else ""
