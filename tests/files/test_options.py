import click
from click.testing import CliRunner

from ledcore import read_dataset
from ledcore.cli.options import dataset_options
from ledcore.cli.writing import report_reading


@click.command()
@click.argument("data")
@dataset_options
def show(data, reading):
    dataset = read_dataset(data, **reading)
    report_reading(dataset)
    click.echo((dataset.labels.tolist(), dataset.counts.tolist()))


def test_flags_reach_the_reader_and_findings_go_to_standard_error(tmp_path):
    (path := tmp_path / "data.csv").write_text("k;a;b;age\n1;1,234;2;30\n2;0;0;0\n1;3;4;50\n")
    flags = ["--decimal", ",", "--label-column", "k", "--ignore-column", "age", "--id-column", ""]
    result = CliRunner().invoke(show, [str(path), *flags])
    assert result.stdout == "(['1', '1'], [[1.234, 2.0], [3.0, 4.0]])\n"
    assert "Skipped row 3: All its counts are 0" in result.stderr
