"""English cues. Each alternative matches whole words of a sentence's plain form (see `observe.wording`)."""

from reflectord.observe.cues.families import Cue

_CLAUSE = "(?:¶|,|and|but|so|then|just|also)"
_ASK = f"(?:{_CLAUSE}|(?:can|could|would|will) you|(?:want|need|like) you to|you (?:should|must|need to|have to)|lets)"
_GAP = r"(?:[^ ,]+ ){0,3}"
_ADVERB = "(?:(?:just|also|still|even|really|only|already|clearly|completely|totally|accidentally|now) )?"
_BE = "(?:is|are|was|were|looks?|seems?|feels?|got|gets)"
_PAST = r"(?:\w{2,}[^e ]ed|used|made|put|wrote|ran|took|did|gave|went|kept|got|set|built|said|told|sent|lost|threw)"
_FAULT = r"(?:errors?|exceptions?|warnings?|failures?|issues?|problems?|bugs?|[45]0\d)"
_GOOD = (
    "(?:great|perfect|excellent|awesome|amazing|fantastic|brilliant|wonderful|beautiful|lovely|superb|gorgeous|terrific)"
)
_NOT_AN_ORDER = r"(?!(?:mind|worry|know|think|see|have|understand|care|get it|seen|been|had|heard|was|is|a|the|on) )"

# These sound like cues and are not. They are taken out before the cues are sought.
HARMLESS = f"""
    no (?:thanks|thank you|problem|worries|rush|idea|preference|matter|need(?= [,!]| $))|never mind|nevermind|not bad
    (?:no|without|zero|not see any|not get any|not getting any|any) (?:more |other |new |further )?{_FAULT}
    no longer (?:fails|crashes|broken)|not (?:crash|fail|break) anymore|(?:errors?|exception) (?:handling|handler|codes?)
    i (?:am|was) wrong|my (?:bad|mistake|fault)|i (?:do not|can not|never) (?:know|remember|mind|care|follow)
    do not worry|not sure|why not(?! [?])|why do not (?:we|you)|or not|if not|not yet|not only|if you (?:can|do) not
    (?:as|like|what|that|which) you (?:said|suggested|mentioned|proposed|recommended|described|outlined|listed)
    you are (?:right|correct|welcome)|thank you|(?:would|will|could) be (?:great|nice|good|perfect|awesome|better)
    {_FAULT} (?:is|are) (?:gone|fixed|resolved|solved)|(?:fixed|solved|resolved) the {_FAULT}|still (?:works|pass|passes)
"""

CUES = {
    Cue.REFUSAL: """
        ¶ (?:no+|nope|nah|wrong|not (?:that|this|like|quite|really|exactly|there|good))|no no|👎
        ¶ (?:wait|whoa|hold on|hang on) , (?:no|what|why|you|that)
    """,
    Cue.VERDICT: f"""
        {_BE} {_ADVERB}(?:all )?(?:wrong|incorrect|inaccurate|false|backwards|bad|terrible|awful|horrible|worse|useless)
        not (?:quite |really |exactly )?(?:right|correct|true|accurate|acceptable|it|what (?:i|we)|how|the (?:right|same))
        (?:the|a) wrong|incorrectly|wrongly|other way a?round|the opposite|makes? no sense|not make (?:any )?sense
        (?:messed|screwed|fucked|goofed|mixed) up|a mess|nonsense|hallucinat\\w+|made (?:that|this|it) up|not good
    """,
    Cue.PERSISTS: f"""
        still {_GAP}(?:not|no|nothing|same|{_FAULT}|fail\\w*|broken|wrong|missing|there|too|empty|blank)|¶ (?:it )?still
        (?:is|are|am|it|they|you|i) still(?! (?:need|want|would|like|think|working on))|still (?:\\w+[^s ]s|see|get|seeing)
        same {_GAP}(?:{_FAULT}|thing|results?|mistakes?|behaviou?r)|¶ same(?= $| as before)|persists?|keeps \\w+ing
        nothing (?:has )?changed|no (?:change|difference|effect|luck)(?! to)|not (?:help|fix|fixed|solve|solved|resolved)
        again [?!]|(?:{_FAULT}|broke|broken|failed|failing|did it|happened|wrong) again|yet again|not \\w+ either
    """,
    Cue.BLAME: f"""
        you {_ADVERB}(?:did|have|are|were|had) {_ADVERB}not|you (?:should|must|can) not|you (?:should|could) have \\w+ed
        you (?:have |are )?{_ADVERB}(?:forgot\\w*|miss(?:ed|ing)|broke\\w*|breaking|ignor(?:ed|ing)|skipp(?:ed|ing)|left)
        you (?:have |are )?{_ADVERB}(?:misunderst\\w+|misread|overwrote|ruined|destroyed|failed|lied|never|keep|confus\\w+)
        you (?:are|were) supposed|your (?:\\w+ ){{1,2}}(?:broke|(?:does|did|is) not)|be more careful|pay attention|do better
    """,
    Cue.OBSERVES: f"""
        (?:{_CLAUSE}|think|like|now|instead|because) you (?:have )?{_ADVERB}{_PAST}
        (?:{_CLAUSE}|think|like|now) you are {_ADVERB}(?:\\w+ing|in|on)|{_CLAUSE} you (?:always|do not)
    """,
    Cue.CHALLENGE: """
        why (?:the \\w+ |on earth )?(?:did|are|would|do|have|were|can|will) (?:not )?you|why (?:did|are) (?:not )?we
        what (?:the \\w+ )?(?:are you (?:doing|talking)|did you (?:just )?do|have you done)|who (?:told|asked|said)
        did not (?:i|we|you)|did you (?:even|forget|not|break)|how many times|are you (?:kidding|serious|stupid)
    """,
    Cue.DOUBT: """
        why (?:is|are|does|do|did|was|were|has|can|will|it|the|not|there)|why (?=[?])|how come|you sure
        (?:should|is|are|does|was) not (?:it|that|this|there|the|we|they)(?= [^?]*[?])|what happened|where did
        is (?:this|that) (?:true|really|right)|did you (?:just|really)|what is wrong|what is going on|do we really
    """,
    Cue.REMINDS: """
        (?:i|we) (?:have )?(?:just |already |clearly |only |explicitly |specifically )?(?:said|told|asked|meant|wanted)
        i (?:did not|never) (?:ask|say|said|want|tell|told|mean)\\w*|i thought (?:we|you|it|i)|as i (?:stated|mentioned)
        (?:i|we) (?:was )?expect(?:ed|ing)|(?:we|i) already (?:have|had|use|did|discussed)|there is already|we agreed
    """,
    Cue.UNDO: f"""
        revert|undo|{_ASK} (?:roll ?back|restore|redo|start over|back out)|(?:put|change|bring|switch|set|add) {_GAP}back
        {_ASK} (?:stop|quit) (?:\\w+ing|with|that|it)|¶ stop(?= [,!]| $)|(?:as|how|way) it was|hands off
    """,
    Cue.MALFUNCTION: f"""
        (?:not|never|longer|stopped|nothing|none|neither) {_GAP}(?:work(?:s|ing|ed)?(?! on)|function(?:ing|al))
        not (?:\\w+ )?(?:load|start|open|show|display|render|appear|updat|sav|compil|respond|connect|runn|pass)(?:e|ed|ing)?
        (?:is|are|was|were|it|now|all|looks?|seems?) {_ADVERB}(?:broken|failing|crashing|stuck|frozen|missing|gone|cut off)
        broke|crash(?:es|ed)|fail(?:s|ed)|hangs|freezes|disappear(?:s|ed)|overlap(?:s|ping)|nothing (?:is )?happen\\w*
        (?:get|getting|got|see|seeing|have|having|receiv\\w+|throws?|gives?|giving|shows?|causes?|hit) {_GAP}{_FAULT}
        (?:there (?:is|are|was|were)|new|another) {_GAP}{_FAULT}|{_FAULT} (?:appear|occur|happen|show)\\w*|regression
    """,
    Cue.SHORTFALL: f"""
        (?:does|did|is|are|was|were|will|has|have) {_ADVERB}not(?! (?:need|want|matter|have to))|can not|could not
        (?:i|they) do not (?:see|get|find|have|show|match|look)|(?:there (?:is|are|was)|see|saw|has|shows|but) (?:still )?no
        unable to|no longer|nothing|¶ not|¶ now ¶ (?:it|the|there|i (?:have|get|see))|it (?:only|just) \\w+s|it says
        i (?:am )?(?:only )?(?:get|got|getting|seeing)
    """,
    Cue.TROUBLE: f"""
        {_FAULT}|wrong|broken|missing|failing|fail|crash|duplicate[sd]?|blank|empty|invalid|weird|strange|odd|stuck|slow
        outdated|stale|inconsistent|misaligned|invisible|unreadable|swapped|typos?|confusing|unnecessary|irrelevant
        unrelated|redundant|pointless|ugly|mistakes?|flicker\\w*|hanging|hardcoded|fake|contradicts?|different from
    """,
    Cue.EXASPERATION: """
        wtf|ffs|ugh+|argh+|omg|fuck\\w*|shit\\w*|damn\\w*|crap|the hell|stupid|idiot|insane|ridiculous|seriously|c?mon
        come on(?= [,!]| $)|annoying|frustrat\\w+|[?][?]
    """,
    Cue.DISLIKE: f"""
        (?:i|we) {_ADVERB}do not {_ADVERB}(?:want|like|love|need)|i (?:hate|dislike|never want)|not a fan|not happy
        too (?!$|,|[?!]|and |please )\\w+|overkill|over-?(?:engineer|complicat|comment)\\w+|not (?:\\w+ )?enough
        not (?:needed|necessary|useful|helpful|wanted|great)|no need|hard to (?:read|see|follow|use)|looks? (?:off|weird)
    """,
    Cue.CONTRAST: r"(?:,|and|but) not(?! sure)|instead|rather than|¶ \w+ not \w+|\d+ not \d+|nothing else",
    Cue.OUGHT: "(?<!what )(?<!how )(?<!¶ )should(?! (?:i|we) )|supposed to|(?:needs?|has|have) to be|belongs?",
    Cue.OBJECTION: "but|however|though|¶ (?:wait|whoa|sorry|except)|already|again",
    Cue.REWORK: f"""
        {_ASK} (?:remove|delete|drop|strip|get rid|take {_GAP}out|swap|rewrite|simplify|shorten|keep the|leave|fix)
        {_ASK} (?:just|only) (?:use|do|give|say|make|run|keep|put)|try (?:again|harder)|(?:check|look|think) {_GAP}again
    """,
    Cue.OWN_EDIT: f"""
        i (?:have |had to |just )?(?:chang|edit|rewr[io]t|fix|tweak|adjust|correct|renam|remov|delet|discard)\\w* {_GAP}your
        i had to (?:change|edit|rewrite|fix|correct|redo|undo)|i (?:have )?(?:rewrote|reverted|discarded|rejected|undid)
    """,
    Cue.NEW_WORK: f"""
        ¶ (?:next|lets (?:add|create|start|move|continue|build)|go ahead|continue|proceed|implement|create|build|add)
        (?:want|like|need) to (?:add|create|build|implement)|can you (?:add|create|implement|build|explain)|¶ how (?:do|can)
    """,
    Cue.PRAISE: f"""
        (?:¶|,) (?:(?:wow|whoa|very|really|just|absolutely) )?(?:{_GOOD}|nice|sweet)(?= [,!]| $| (?:thanks|now|lets|can|i) )
        (?:¶|,|this|that|it|everything|all|these|they) (?:\\w+ )?(?:is|are|was|looks?|looking) (?:\\w+ )?(?:{_GOOD}|nice)
        (?:looks?|looking) (?:(?:really|very|so|pretty|much) )?(?:{_GOOD}|good|nice|better)|(?:much|way|lot) (?:better|nicer)
        (?:{_GOOD}|good|nice|smart) (?:job|work|catch|find|call|stuff|one|progress)|well done|nailed it|spot on|lgtm|bravo
        (?:it|that|this|everything|all) (?:\\w+ )?(?:worked|works|is working|fixed it|did it|did the trick)|¶ (?:works|worked)
        (?:works?|worked|working) (?:{_GOOD}(?:ly)?|well|nicely|now|like a charm)|(?:¶|,|i) (?:really )?love (?:it|this|that|the)
        i (?:really )?like (?:it|this|that|how|the way)|(?:exactly|just) what i (?:want|need|was|had)\\w*|life ?saver|kudos
        (?:is|was|are|very|really|super) (?:really |very |so |super )(?:clear|helpful|good|useful|clean|cool)|impressive
        you (?:rock|legend|are (?:the best|a genius|{_GOOD}))|[👍🎉🙌👏💯🔥❤]
    """,
    Cue.APPROVAL: "¶ (?:very )?(?:good|cool|better)(?= [,!]| $)|(?:that|this|it) is (?:good|better)|very good|¶ wow",
    Cue.STANDING: f"""
        {_ASK} (?:always|never) {_NOT_AN_ORDER}\\w+(?<![^s]s)(?<!ed)(?<!ing)|(?:sure|remember) (?:to|you) (?:always|never)
        (?:from (?:now|here) on|going forward|moving forward|henceforth|(?:¶|,) in (?:the )?future(?! (?:,|we|i) (?:i|we|w)))
        (?:¶|,) remember (?:, |that |this , )(?!when|how|what)\\w+|as a (?:general )?rule|, always(?= $| !)
        do not ever|never (?:\\w+ ){{1,4}}again|(?:we|you) (?:should|must) (?:always|never)
    """,
    Cue.HABIT: f"""
        (?<!not )always|never|ever|(?:every|each|next|any) time|whenever|everywhere|in (?:all cases|general|the future)
        by default|as usual|at all times|as (?:much|little|few) (?:\\w+ )?as possible|(?:after|before|for|with) (?:each|every)
        (?:a|the|that|this|new|global|cursor) rule|conventions?|policy|principle|(?:not|stop) {_GAP}(?:again|anymore)
    """,
    Cue.CONVENTION: """
        (?:¶|,|because|since|how) we (?:only |always |never |do not )?(?:use|prefer|keep|write|follow|do|put|name|test)
        (?:in|for|across|throughout) (?:this|our|the whole|the entire) (?:repo|repository|project|codebase|team|code base)
        we (?:should|must) not|we do not (?!need|have|know)\\w+|like (?:the rest|all (?:the other|our)|the others?)
        (?:all|every|each) (?:\\w+ ){1,3}(?:should|must|needs?|has to|have to)|you (?:should|must) not
    """,
    Cue.PREFERENCE: """
        (?:i|we) (?:would |always |much |generally |really |strongly ){0,2}(?:prefer|rather)|my preferences?|¶ prefer
        (?:i|we) (?:do not|never) (?:want|like)(?! (?:it|this|that|the|these|those|them) )|(?:like|want) to avoid|i hate
        important to me|i like (?:to|my|when)
    """,
    Cue.PROHIBITION: f"""
        {_CLAUSE} (?:do not|never) {_NOT_AN_ORDER}(?!forget)\\w+|{_ASK} (?:avoid|stop \\w+ing|stop with|hold off|refrain)
        (?:¶|,) no (?:more |need to )?(?!i |it |that |this |the |you |we |lets |just |do |no )\\w\\w+|hands off|not allowed
        without (?:asking|\\w+ing (?:any|me|the)|my)|try not to|leave {_GAP}alone
    """,
    Cue.REMINDER: f"""
        {_ASK} (?:make sure|be sure|ensure|remember|do not forget|keep in mind|be (?:very )?careful)|you (?:must|have to)
    """,
    Cue.ORDER: f"""
        before (?:you|we|\\w+ing|any|the (?:commit|pr))|(?:after|when|once|whenever) (?:you|done|finished|\\w{{3,}}ing)
        (?:until|unless) (?:i|we|you|asked|told)|as you (?:go|work)|along the way|one (?:by one|at a time)|up front
        (?<!the )(?<!at )first(?= [,!]| $| and| then| before)|(?:not|no) {_GAP}yet|step by step|if (?:you are )?(?:unsure|in doubt)
    """,
    Cue.MEANS: f"{_ASK} (?:only )?(?:use|follow|stick (?:to|with)|reuse|adhere to)|(?:should|must) (?:use|follow|go)",
    Cue.MANNER: f"""
        {_ASK} (?:ask|check with|confirm with|consult) (?:me|first|before|for)|wait for (?:my|me|approval)|yourself
        {_ASK} (?:be|keep {_GAP}?)(?: more)? ?(?:concise|brief|short|simple|minimal|small|terse)|explain (?:\\w+ )?simply
        (?:answer|reply|respond|speak|talk|write|comments?) {_GAP}in (?:english|chinese|spanish|french|german|plain)
        (?:minimal|smallest|simplest) (?:\\w+ )?(?:change|fix|diff|solution)\\w*|{_ASK} only (?:change|edit|touch|modify)
    """,
    Cue.RIDER: f"""
        (?:,|and|then|also) (?:commit|push|(?:run|add|write|update) {_GAP}(?:tests?|linter|lint|changelog|docs|work ?log))
        (?:check|tick|mark)(?:ing)? off
    """,
    Cue.PROCESS: """
        commit\\w*|push\\w*|branch\\w*|merg\\w+|rebas\\w+|prs?|pull requests?|git|tests?|testing|lint\\w*|mock\\w*|stub\\w*
        docs?|document\\w*|readme|changelog|comments?|docstrings?|cod(?:e|ing)|codebase|refactor\\w*|dependenc\\w+|librar\\w+
        packages?|install\\w*|deploy\\w*|migrations?|secrets?|env|scripts?|commands?|terminal|workspace|director\\w+|naming
        ask\\w*|explain\\w*|answer\\w*|plan|propos\\w+|approv\\w+|verif\\w+|validat\\w+|assum\\w+|guess\\w*|edit\\w*|touch\\w*
        changes|modify\\w*|implement\\w*|emojis?|hard-?cod\\w+|types?|imports?|logg\\w+|run|running|locally|production|tasks?
    """,
    Cue.PRODUCT: """
        buttons?|pages?|screens?|click\\w*|hover\\w*|scroll\\w*|modal|dialog|popup|menu|sidebar|navbar|tabs?|dropdown|icons?
        colou?rs?|borders?|fonts?|background|cards?|rows?|columns?|box|fields?|users?|players?|customers?|display\\w*|visible
        (?:it|app|bot|agent|assistant|program|system|function|endpoint|api|this|that|they) (?:should|must|will|needs to)
    """,
    Cue.MOMENT: """
        for now|right now|this time|today|tonight|for the moment|this one|that one|line \\d+|(?:step|phase|option|task) \\d+
        (?:do|delete|remove|change|keep|use|fix|need) (?:it|this|that|these|those|them)(?! (?:yourself|again))
    """,
    Cue.QUESTION: """
        (?:¶|,) (?:what|how|which|where|who|why|should (?:i|we)|(?:do|does|did) (?!not|it yourself)(?:i|we|you|it|th\\w+))
        ¶ (?:is|are|was|were|will it|would it|can i|has|have you)
    """,
    Cue.SUPPOSING: "if|unless|in case|whether|(?:make sure|ensure|so) that|should (?:not )?\\w+ when",
}
