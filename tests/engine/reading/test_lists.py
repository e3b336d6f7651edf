import gzip
from contextlib import suppress

import pytest
from hypothesis import given, settings, strategies as st

from engine import bundled
from engine.data.annotation import split_genes
from engine.messages import InputError
from engine.reading.lists import read_gene_sets, read_genes, read_pairs, read_scores


@pytest.fixture
def file(tmp_path):
    def file(content, name="list.txt"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return file


@pytest.mark.parametrize(
    "content",
    [
        "IDS\nESR1\nNKX2-1\n",
        "Gene\r\nIDS\r\n\r\nESR1\r\nIDS\r\n NKX2-1 ",
        "My favourite genes\n# from the screen\nIDS\nESR1\nNKX2-1\n",
        "IDS, ESR1, NKX2-1",
        "HALLMARK_X\nIDS\nESR1\nNKX2-1\n",
        "Mine\nwhat it is\nIDS\nESR1\nNKX2-1\n",
        "Mine\n> what it is\nIDS\nESR1\nNKX2-1\n",
        "IDS ESR1\nNKX2-1\n",
        '"","x"\n"1","IDS"\n"2","ESR1"\n"3","NKX2-1"\n',
        "rank;Entrez ID;Gene Symbol\n1;3423;IDS\n2;2099;ESR1\n3;7080;NKX2-1\n",
        "Details,\ngene,role\nIDS,a\nESR1,b\nNKX2-1,c\nTotal,3\n",
        "IDS\t0.5\nESR1\t2\nNKX2-1\t1\n",
        "IDS, ESR1\nNKX2-1\nIDS\nESR1\n",
        '"x"\n"1" "IDS"\n"2" "ESR1"\n"3" "NKX2-1"\n',
        "1. IDS\n2. ESR1\n3. NKX2-1\n",
        "ID\tName\n3423\tIDS\n2099\tESR1\n7080\tNKX2-1\n",
        "baseMean\tpadj\nIDS\t1\t0.1\nESR1\t2\t0.3\nNKX2-1\t3\t0.2\n",
        gzip.compress("IDS\nESR1\nNKX2-1\n".encode("utf-16")),
    ],
)
def test_genes(file, content):
    assert read_genes(file(content)) == ("IDS", "ESR1", "NKX2-1")


@pytest.mark.parametrize("text", ["TP53, OLD1, MYC", "7157 2099", "TP53 OLD1\nOLD2 MYC\n"])
def test_unknown_names_cost_no_others(file, text):
    assert read_genes(file(text)) == split_genes(text)


def test_pasted_genes():
    assert split_genes(" TP53,esr1;\n['NKX2-1', “MYC”]\tTP53") == ("TP53", "esr1", "NKX2-1", "MYC")
    assert split_genes(" \n") == ()


@pytest.mark.parametrize(
    "content",
    [
        "TP53\tMDM2\nESR1\tFOXA1\n",
        "TP53 MDM2 0.9\nESR1 FOXA1 0.8\n",
        "Known pairs\n\nSource,Target\nTP53,MDM2\nTP53,MDM2\nMYC,\nESR1,FOXA1\n",
        "#node1\tnode2\tscore\nTP53\tMDM2\t1\nESR1\tFOXA1\t1\n",
        "network\tgene_a\tgene_b\nall\tTP53\tMDM2\nall\tESR1\tFOXA1\n",
        "TP53\tpp\tMDM2\nESR1\tpd\tFOXA1\n",
        "source,interaction,target\nTP53,pp,MDM2\nESR1,pd,FOXA1\n",
        "id,score,from,to\n1,0.9,TP53,MDM2\n2,0.8,ESR1,FOXA1\n",
        '"","from","to"\n"1","TP53","MDM2"\n"2","ESR1","FOXA1"\n',
    ],
)
def test_pairs(file, content):
    assert read_pairs(file(content)) == (("TP53", "MDM2"), ("ESR1", "FOXA1"))


@pytest.mark.parametrize("corner", ["", "gene"])
def test_an_adjacency_matrix_is_not_taken_for_pairs(file, corner):
    with pytest.raises(InputError, match="a matrix of genes"):
        read_pairs(file(f"{corner},TP53,MDM2,MYC\nTP53,0,1,0\nMDM2,1,0,0\nMYC,0,0,0\n"))


def test_sif_and_platform_tables(file):
    assert read_pairs(file("A\tpp\tB\tC\nD\n")) == (("A", "B"), ("A", "C"))
    assert read_pairs(file("YAL001C pp YBR123C\n")) == (("YAL001C", "YBR123C"),)
    table = "#ID = probe\nID\tGB_ACC\tGene Symbol\n1_at\tU48705\tDDR1\n2_at\tM1\t\n"
    assert read_pairs(file(table)) == (("1_at", "DDR1"),)


@pytest.mark.parametrize(
    "table",
    [
        "ID\tGENE\tGENE_SYMBOL\tGENE_NAME\np7\t780\tDDR1\ta kinase\n",
        "#about a column\n" * 30 + "ID\tSpecies\tILMN_Gene\tSymbol\np7\thuman\tDDR1\tDDR1\n",
        "Gene Symbol,Gene Title,Probe Set ID\nDDR1,a kinase,p7\n",
        "^Annotation\n!platform_table_begin\nID\tGene symbol\tUniGene symbol\tBand\n"
        "p7\tDDR1\t\t6p\n!platform_table_end\n^SAMPLE = GSM1\np7\t5\n",
    ],
    ids=["Agilent", "Illumina", "reordered", "GEO"],
)
def test_a_platform_table_gives_its_probes_and_symbols(file, table):
    assert read_pairs(file(table)) == (("p7", "DDR1"),)


def test_labels_that_could_be_headings_or_totals_are_kept(file):
    pairs = (("KO", "mutant"), ("Parent", "control"), ("Average", "control"))
    assert read_pairs(file("\n".join(map(",".join, pairs)))) == pairs


@pytest.mark.parametrize(
    "content",
    [
        "one\tabout it\tA\tB\tC\ntwo\t\tD\n",
        "one,na,A,B,C,\ntwo,na,D,,,\n",
        "My sets\nname\tdescription\tgenes\none\tx\tA\tB\ntwo\tx\tD\none\tx\tB\tC\n",
        "one\tpathway\tA\tB\tC\ntwo\tpathway\tD\n",
        "one\tA\none\tB\ntwo\tD\none\tC\n",
        "gene,module\nA,one\nB,one\nC,one\nD,two\n",
        "one\t\tA,1.0\tB,0.5\tC,1\ntwo\t\tD,-0.25\n",
        "one\ttwo\nna\tabout it\nA\tD\nB\t\nC\t\n",
        "gs_cat,gs_name,gene_symbol\nH,one,A\nH,one,B\nH,one,C\nH,two,D\n",
    ],
)
def test_gene_sets(file, content):
    assert read_gene_sets(file(content)) == {"one": ("A", "B", "C"), "two": ("D",)}


@pytest.mark.parametrize(
    "content",
    [
        "set 1\tTP53\tMYC\tKRAS\nset 2\tESR1\tPTEN\n",
        "set 1,set 2\nTP53,ESR1\nMYC,PTEN\nKRAS,\n",
        "TP53,set 1\nMYC,set\u00a01\nKRAS,set 1\nESR1,set 2\nPTEN,set 2\n",
        "set 1\tset 2\nfirst\tsecond\nTP53\tESR1\nMYC\tPTEN\nKRAS\t\n",
        'pathway,genes\nset 1,"TP53, MYC, KRAS"\nset 2,ESR1;PTEN\n',
        "gene\tcluster\n1\tTP53\tset 1\n2\tMYC\tset 1\n3\tKRAS\tset 1\n"
        "4\tESR1\tset 2\n5\tPTEN\tset 2\n",
    ],
    ids=[
        "no descriptions",
        "a column each",
        "genes first",
        "GMX",
        "genes in a cell",
        "write.table",
    ],
)
def test_gene_sets_as_people_type_them(file, content):
    expected = {"set 1": ("TP53", "MYC", "KRAS"), "set 2": ("ESR1", "PTEN")}
    assert read_gene_sets(file(content)) == expected


@pytest.mark.parametrize(
    "content",
    [
        "TP53\t-1.5\nESR1\t2\n",
        "gene;logFC\nTP53;-1,5\nMYC;NA\nESR1;2\nTP53;1\n",
        "score,gene\n-1.5,TP53\n2,ESR1\n",
        '"","x"\n"TP53",-1.5\n"ESR1",2\n',
        "gene,rank,score\nTP53,2,-1.5\nESR1,1,2\n",
        "Details,Values\ngene,score\nTP53,-1.5\nESR1,2\n",
        ",baseMean,log2FoldChange,stat,padj\nTP53,90,1,-1.5,0.1\nESR1,80,3,2,0.2\n",
        ",baseMean,log2FoldChange,padj\nTP53,90,-1.5,0.1\nESR1,80,2,0.2\n",
        "hit,effect\nTP53,-1.5\nESR1,2\n",
        "symbol,entrez,evidence,score\nTP53,7157,text,-1.5\nESR1,2099,text,2\n",
    ],
)
def test_scores(file, content):
    assert read_scores(file(content)) == {"TP53": -1.5, "ESR1": 2}


@pytest.mark.parametrize(
    ("reader", "content", "message"),
    [
        (read_genes, "gene\n", "lists no genes"),
        (read_genes, "", "is empty"),
        (read_pairs, "A\tB\nC\nD\tE\n", "Line 2 of list.txt needs two names"),
        (read_gene_sets, "TP53\nESR1\n", "no gene sets"),
        (read_scores, "TP53\nESR1\n", "column of numbers"),
        (read_scores, ",day3,day9\nTP53,90,1\nMYC,80,2\n", "which column"),
        (read_scores, "TP53,high\nMYC,2\nKRAS,3\n", "Line 1 of list.txt has 'high'"),
        (read_scores, "gene,score\n,1.5\n,2\n", "both a gene and a number"),
        (read_scores, "A,1\nB,2\nC,high\n", "Line 3 of list.txt has 'high'"),
    ],
)
def test_refusals(file, reader, content, message):
    with pytest.raises(InputError, match=message):
        reader(file(content))


CELLS = ["TP53", "MYC", "gene", "set", "description", "ID", "x", "1", "2.5", "a b", "#", "NA", ""]


@settings(max_examples=200)
@given(st.lists(st.lists(st.sampled_from(CELLS), max_size=4), max_size=5), st.sampled_from("\t, "))
def test_any_list_is_read_or_refused(tmp_path_factory, rows, separator):
    path = tmp_path_factory.getbasetemp() / "any.txt"
    path.write_text("\n".join(map(separator.join, rows)))
    for reader in (read_genes, read_pairs, read_gene_sets, read_scores):
        with suppress(InputError):
            assert reader(path)


def test_the_bundled_files():
    assert len(read_genes(bundled.DATA / "breast_cancer_genes.txt")) == 156
    assert len(read_gene_sets(bundled.DATA / "hallmark.gmt.gz")) == 50
    assert len(read_gene_sets(bundled.DATA / "reactome.gmt.gz")) == 1615
