"""What a control's label means. `RULES` is all there is to it, and is run both here and in the page."""

import re
from functools import lru_cache

# A page that has one of these is rendered. Each is matched from the start of a label in lower case.
_MORE = "|".join(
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
PERIOD = "month|week|monat|woche|mois|semaine|m[eê]s|mese|semana|settimana|maand"  # of a calendar, which may be empty
# These also label carousels and menus, so they are tried only on a page that is rendered anyway.
_NEXT = (
    rf"((go to )?next( page| slides?| items?| results?)?|(next|nächste[rs]?|próxim[ao]|volgende) ({PERIOD})"
    rf"|({PERIOD}) (suivante?|siguiente|successiv[ao])|older|more|(show|view|see) all( [^\t]{{1,40}})?"
    r"|weiter|nächste( seite)?|mehr|(page )?suivante?|siguiente"
    r"|próxim[ao]|seguinte|successiv[ao]|avanti|volgende|nästa|neste|næste|seuraava|następna|další|далее|следующая"
    r"|sonraki|次へ|次のページ|次|下一[页頁]|更多|다음|tiếp|ถัดไป|berikutnya|अगला)"
)
_DECORATION = r"[ +.…<>«»‹›→↓▼▾⌄]{0,9}"  # arrows, plus signs and the like around a label
_NOT_BACK = r"(?!.*(?:prev(?!iousnext)|before|last|double|(?:chevron|arrow|angle|caret)[_-]?left))"

# Each is tried in turn on "label<tab>names": the label, then the id, classes and rel, all in lower case.
RULES = [
    ("more", rf"^(?=[^\t]{{1,64}}\t){_DECORATION}(?:{_MORE})"),
    ("more", rf"^{_DECORATION}\t.*load[_-]?more"),  # it shows only an icon
    ("next", rf"^{_DECORATION}(?:{_NEXT}){_DECORATION}\t"),
    ("next", rf"^[›»>→]\t|^{_DECORATION}\t.*\brel=next\b"),
    # Only its class or its icon says so.
    ("next", rf"^{_NOT_BACK}{_DECORATION}\t.*(?:next(?![a-z])|nexticon|(?:chevron|arrow|angle|caret)[_-]?right)"),
    ("next", rf"^{_NOT_BACK}.*\t.*(?:pag[a-z]*|swiper|slick|slide|carousel)[\w-]{{0,20}}[_-]next"),
]
_COMPILED = [(kind, re.compile(pattern)) for kind, pattern in RULES]


@lru_cache(maxsize=4096)
def kind_of_control(label: str, names: str) -> str:
    """Either "more", "next" or nothing."""
    subject = f"{label}\t{names}".lower()
    return next((kind for kind, pattern in _COMPILED if pattern.search(subject)), "")
