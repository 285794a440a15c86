from theory.prover.asking import prove


def test_a_variable_e_is_remarked_on_first_and_once():
    said = str(prove("1 <= e"))
    assert said.startswith("Here e is a variable.")
    assert said.count("is a variable") == 1
    assert str(prove("1 <= x")).startswith("Refuted")
