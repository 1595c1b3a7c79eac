import pytest

from crawler.records import UnreadableFile

CLEAN = 'id,abstract,year\n2401.00010,"Lark, a parser",2022\np2,Wren tags,2019\n'


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("\n", "\n\n,,\n"),
        CLEAN.replace("2022", "2022.0").replace("2019", "2019-11-25"),
        CLEAN.replace("id,abstract,year", ' ID , "Abstract Note",Publication_Year '),
        CLEAN.replace("p2", "id,abstract,year\np2"),
        "Abstract\n" + CLEAN,
        "Abstracts,,\nMade by Ann, in May\n\n" + CLEAN,
        "id;abstract;year\n2401.00010;Lark, a parser;2022\np2; Wren tags ;2019",
        "sep=;\nid;abstract;year\n2401.00010;Lark, a parser;2022\np2;Wren tags;2019",
        "id\tabstract\tyear\n2401.00010\tLark, a parser\t2022\np2\tWren tags\t2019",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(read, content):
    assert [(each.id, each.abstract, each.year) for each in read(content, "a.csv")] == [
        ("2401.00010", "Lark, a parser", 2022),
        ("p2", "Wren tags", 2019),
    ]


def test_a_row_has_the_line_that_it_starts_on(read):
    papers = read('Mine\nid,abstract\n1,"Aim.\r\n\r\nWe  do."\n\n2,Wren tags\n', "a.csv")
    assert [(each.line, each.abstract) for each in papers] == [
        (3, "Aim.\r\n\r\nWe  do."),
        (7, "Wren tags"),
    ]


@pytest.mark.parametrize("content", [";abstract\n0;Wren tags\n", "abstract;\nWren tags;\n"])
def test_a_column_with_no_name_does_not_join_the_abstract(read, content):
    assert read(content, "a.csv")[0].abstract == "Wren tags"


def test_in_a_table_of_one_column_commas_are_text(read):
    prose = "We index each paper of the collection by its author, title, abstract, year"
    papers = read(f'abstract\n"Wren, a tagger"\n{prose}\n', "a.csv")
    assert [each.abstract for each in papers] == ["Wren, a tagger", prose]


def test_lines_of_tex_are_not_taken_for_swallowed_rows(read):
    abstract = "We bound it.\nFirst $f(x,y)$.\nThen $g(x,y)$."
    assert read(f'id,abstract\n1,"{abstract}"\n', "a.csv")[0].abstract == abstract


def test_outer_space_stays_only_where_offsets_count_it(read):
    with_answers, without = read(
        'abstract,answers\n  Lark parses ,"[{""question"": ""model""}]"\n  Wren tags ,\n', "a.csv"
    )
    assert with_answers.abstract == "  Lark parses "
    assert with_answers.labels == {"answers": [{"question": "model"}]}
    assert (without.abstract, without.labels) == ("Wren tags", {})


def test_private_columns_are_not_kept(read):
    web, local = read(
        "Abstract Note,Url,File Attachments,Notes\n"
        "Lark parses,http://arxiv.org/abs/2401.00001,/home/ann/a.pdf,Dull\n"
        "Wren tags,file:///home/ann/b.pdf,,\n",
        "zotero.csv",
    )
    assert (web.arxiv_id, web.details) == ("2401.00001", {"url": "http://arxiv.org/abs/2401.00001"})
    assert local.details == {}


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("Lark, a parser,[]", "3 cells and the header 2"),
        ('"Lark" parses,[]', "closing quote"),
        ("Lark parses,model", '"proposes" must hold JSON'),
        ("Lark\0parses,", "NUL"),
        (",[]", "abstract is empty"),
    ],
)
def test_a_bad_row_costs_only_itself(read, row, cause):
    refusal, paper = read(f"abstract,proposes\n{row}\nWren tags,\n", "a.csv")
    assert cause in refusal.reason
    assert (refusal.line, paper.line, paper.abstract) == (2, 3, "Wren tags")


def test_scopus_may_have_a_cell_too_many(read):
    assert read("Abstract,EID\nWren tags,Scopus,2-s2.0-1\n", "a.csv")[0].abstract == "Wren tags"


def test_a_quote_in_unquoted_tsv_is_text(read):
    assert read('id\tabstract\n1\t"Lark" parses\n', "a.tsv")[0].abstract == '"Lark" parses'


def test_a_very_long_cell_of_references_is_no_obstacle(read):
    assert read("abstract,References\nWren tags," + "y" * 200_000, "a.csv")[0].line == 2


@pytest.mark.parametrize(
    "rest", ["", "2,Wren tags\n", '2,"Wren, a tagger"\n', '2,Wren tags\n3,A disk of 12"\n']
)
def test_an_unclosed_quote_does_not_swallow_rows(read, rest):
    with pytest.raises(UnreadableFile, match="quote in the row on line 2 is not closed"):
        read(f'id,abstract\n1,"Lark parses\n{rest}', "a.csv")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("title;text\nLark;It parses\n", r"no \"abstract\" column, only \['title', 'text'\]"),
        ("title,kind\nLark,abstract\nWren,poster\n", 'no "abstract" column'),
        ("abstract,Abstract\nOne text,Another\n", "two columns named"),
        ("id,abstract\n", "no papers"),
    ],
)
def test_a_table_that_cannot_be_used_says_why(read, content, cause):
    with pytest.raises(UnreadableFile, match=cause):
        read(content, "a.csv")
