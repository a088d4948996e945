"""The commonest cues of Spanish, Portuguese, French, German, Italian, Polish, Russian, Japanese and Korean."""

from reflectord.observe.cues.families import Cue

# Whole words of the plain form. None of them may be an English word too.
SPACED = {
    Cue.REFUSAL: "¶ (?:não|nao|non|nein|nie|нет) ,",
    Cue.VERDICT: r"""
        est[aá] (?:mal|errad[oa])|incorrec?t[oa]|no es (?:eso|así|lo que)|n[aã]o [eé] (?:isso|assim)|faux
        pas (?:ça|correct)|falsch|stimmt nicht|sbagliat[oa]|źle|niepoprawn\w+|неправильно|неверно|не так|не то
    """,
    Cue.PERSISTS: """
        sigue (?:sin|igual|fallando|dando)|todav[ií]a no|mismo error|otra vez|ainda (?:n[aã]o|est[aá])|mesmo erro
        continua (?:dando|com|sem|igual)|toujours pas|même erreur|immer noch|schon wieder|ancora non|stesso errore|nadal
        wciąż|znowu|вс[её] ещ[её]|опять|снова|по прежнему|та же ошибка
    """,
    Cue.BLAME: r"""
        olvidaste|no has|esqueceu|voc[eê] n[aã]o|tu nas pas|as oublié|du hast (?:\w+ ){0,4}(?:nicht|vergessen)
        hai dimenticato|zapomniałeś|ты (?:не|забыл|сломал)|зачем ты|почему ты|warum hast du|pourquoi (?:tu|as tu)
    """,
    Cue.REMINDS: """
        te (?:lo )?dije|eu (?:disse|pedi|falei)|je tai dit|ich (?:sagte|meinte)|mówiłem|я (?:же )?(?:сказал|просил)а?
    """,
    Cue.MALFUNCTION: r"""
        (?:no|n[aã]o) (?:est[aá] )?(?:funcion|aparec|carreg|carg|abr)\w+|deu erro|da error
        (?:marche|fonctionne) (?:pas|plus)|(?:funktioniert|geht|klappt) (?:\w+ )?nicht|non funziona|nie działa
        не (?:работает|запускается|открывается)|(?:jest|widzę|mam) (?:\w+ )?błęd\w*|(?:jest|widzę|mam) (?:\w+ )?błąd
        выда[её]т ошибку
    """,
    Cue.TROUBLE: r"errores|erros?|erreurs?|fehler\w*|errore|błąd|błędy|ошибк\w+|problema|problème|проблем\w+",
    Cue.DISLIKE: r"""
        no (?:quiero|me gusta)|n[aã]o (?:quero|gostei)|je ne veux pas|ich will kein\w*|nie chcę|не (?:нужно|надо)
    """,
    Cue.CONTRAST: """
        en (?:vez|lugar) de|em vez de|ao invés de|au lieu de|anstatt|statt|invece di|zamiast|вместо|а не|y no|e não
    """,
    Cue.OBJECTION: "pero|mais|aber|porém|ale|но",
    Cue.PRAISE: r"""
        (?:¶|,) (?:perfect[oa]|perfeito|parfait|perfekt|perfetto|genial|génial)
        (?:¶|,) (?:excelente|[oó]timo|ottimo|świetnie|отлично|супер)|muy bien|muito bom|très bien|sehr gut|buen trabajo
        bom trabalho|gute arbeit|(?:¶|,) (?:ya|ahora|agora) funcion\w+
    """,
    Cue.STANDING: r"""
        (?:¶|,) (?:siempre|sempre|nunca) (?:usa|use|utiliza|utilize|uses|hagas|haz|faça|escribe|escreva|ejecuta|execute)
        (?:¶|,) (?:zawsze|nigdy nie|всегда|никогда не) \w+(?:aj|uj|ай|уй|яй|ши|йте)|¶ (?:zapamiętaj|запомни)
        a partir de (?:ahora|agora)|de ahora en adelante|désormais|dorénavant|ab (?:jetzt|sofort)|dora in poi|od teraz
        впредь
    """,
    Cue.HABIT: "siempre|sempre|nunca|toujours(?! pas)|jamais|immer(?! noch)|niemals|zawsze|nigdy|всегда|никогда",
    Cue.PROHIBITION: """
        no (?:uses|hagas|cambies|toques)|n[aã]o (?:use|faça|altere|crie)|nutilise|nie używaj|не (?:используй|трогай)
    """,
    Cue.REMINDER: """
        recuerda|aseg[uú]rate|no olvides|lembre|n[aã]o esqueça|noublie pas|denk daran|vergiss nicht|ricordati|pamiętaj
        помни|не забудь
    """,
    Cue.OUGHT: r"debería|deveria|devrait|sollte|dovrebbe|powin\w+|долж\w+",
    Cue.SHORTFALL: r"nie (?:jest|ma|potrzeb\w+)|no (?:hay|se|está)|n[aã]o (?:est[aá]|tem|h[aá])|nest pas|ist nicht",
    Cue.PROCESS: r"c[oó]digo|pruebas|testes|testy|тест\w+|код\w*|dokument\w+|documenta\w+|документ\w+|coment[aá]rios",
    Cue.MEANS: "(?:¶|,) (?:usa|utiliza|utilise|verwende|benutze|nutze|używaj|użyj|используй)",
    Cue.MANNER: "en español|em português|en français|auf deutsch|in italiano|po polsku|на русском|по русски",
}

# Matched anywhere, since Japanese has no spaces and Korean joins its endings on.
UNSPACED = {
    Cue.VERDICT: "違います|違う|間違|ではなくて|おかしい|틀렸|잘못|그게 아니",
    Cue.PERSISTS: """
        まだ.{0,12}(?:ない|ません|エラー)|同じエラー|直って(?:い?ない|いません)|変わ(?:らない|りません)|여전히|아직도
        같은 (?:오류|에러)
    """,
    Cue.MALFUNCTION: """
        動(?:かない|きません)|エラー(?:が|に)|され(?:ない|ません)|できません|안 ?[돼되]|작동하지 않|(?:오류|에러)가
    """,
    Cue.UNDO: "元に戻|戻して|되돌려",
    Cue.CONTRAST: "ではなく|じゃなく|代わりに|대신|말고",
    Cue.PRAISE: "完璧|素晴らし|いいですね|いい感じ|うまくいきました|완벽|좋아요|잘했",
    Cue.STANDING: """
        (?:今後は?|これからは|常に|必ず).{0,40}(?:ください|こと |して )
        (?:앞으로|항상|절대).{0,40}(?:세요|해 ?줘|지 ?마)
    """,
    Cue.PROHIBITION: "ないで(?!す)|禁止|지 ?마",
    Cue.MANNER: "日本語で|한국어로|한글로",
}
