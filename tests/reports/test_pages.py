"""The reports, in a real browser."""

from playwright.sync_api import expect

from support import edited, grade_class, text_cell, with_explanation


def test_the_reports_work_offline_and_keep_text_as_text(page, solution, tmp_path):
    name = '<img src=x> "Ω" #1?'
    summed = "def gradients(A, X, y):\n    return X.T @ (A - y), np.sum(A - y)"
    raising = "def cost(A, y):\n    raise ValueError('<script>document.title = 1</script>')"
    files = {
        f"{name}.ipynb": edited(solution, summed, raising, 'xor_explanation = "<i>because</i>"'),
        "b.ipynb": edited(solution, summed),
        "c.ipynb": solution,
        "d.ipynb": solution[:99],
    }
    grade_class(tmp_path, files)
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((tmp_path / "out" / "index.html").as_uri())
    expect(page.locator("#questions tr", has_text="(gradients)")).to_contain_text("33%")
    expect(page.locator(".histogram > div").last).to_have_text("1 90–100%", use_inner_text=True)
    expect(page.locator("#undiagnosed")).to_contain_text("1 × cost")
    expect(page.locator("#person")).to_contain_text("d.ipynb is cut off")
    expect(page.locator("#everyone")).to_contain_text("<i>because</i>")
    expect(page.locator("img, script, i")).to_have_count(0)

    page.get_by_text("2 × grad-no-mean").click()
    page.locator("#mistakes").get_by_role("link", name=name).click()
    expect(page.locator("#gradients")).to_contain_text("It looks as if you summed")
    expect(page.locator("#cost")).to_contain_text("<script>document.title = 1</script>")
    expect(page.locator("img, script, i")).to_have_count(0)
    assert len(requests) == 2


SLIP = "def gradients(A, X, y):\n    {}\n    return X.T @ (A - y), np.sum(A - y)"
STUB = '"""Return (dW, db): dW has shape (n, 1) and db is a single number."""'
COMMENT = "# my lab partner said to flip X round first, no idea why it works"
WORDS = "Picture a fence across a field: the sheep at opposite corners can never share a side."


def test_only_the_same_words_with_the_same_wrong_code_are_listed(
    page, solution, skeleton, tmp_path
):
    def work(notebook, text, *answers):
        cell = text_cell(f"**Your answer (xor_explanation):**\n\n{text}")
        return with_explanation(edited(notebook, *answers), cell)

    textbook = "XOR is not linearly separable."
    files = {
        "words-1": work(solution, WORDS, SLIP.format("")),
        "words-2": work(solution, WORDS.upper(), SLIP.format("# ok").replace(" - ", "-")),
        "comment-1": work(solution, "One.", SLIP.format(COMMENT)),
        "comment-2": work(solution, "Two.", SLIP.format(COMMENT)),
        **{f"slip-{n}": work(solution, textbook, SLIP.format(STUB)) for n in (1, 2)},
        **{f"right-{n}": work(solution, WORDS[::-1]) for n in (1, 2)},
        **{f"stub-{n}": work(skeleton, COMMENT[2:]) for n in (1, 2)},
    }
    grade_class(tmp_path, {f"{name}.ipynb": file for name, file in files.items()})
    page.goto((tmp_path / "out" / "index.html").as_uri())
    listed = page.locator("#alike .group > div").all_inner_texts()
    assert sorted(listed) == ["comment-1 · comment-2", "words-1 · words-2"]
    page.locator("#alike").get_by_role("link", name="comment-2").click()
    expect(page.locator("#gradients .code")).to_contain_text(COMMENT)
    expect(page.locator("#gradients mark")).to_contain_text("return X.T")


def test_the_class_report_counts_truthfully_and_fits_a_phone(page, solution, tmp_path):
    printing = [
        "def cost(A, y):\n    print(-np.mean(y * np.log(A) + (1 - y) * np.log(1 - A)))",
        "def gradients(A, X, y):\n    print(X.T @ (A - y) / len(y), np.mean(A - y))",
        "def predict(X, W, b):\n    print(X @ W + b >= 0)",
    ]
    link = f'xor_explanation = "https://example.com/{"a" * 300}"'
    metadata = """
submission_1:
  :submitters:
  - {":name": Sam Lee, ":sid": "1", ":email": one@example.edu}
  - {":name": Kim, ":sid": "2", ":email": two@example.edu}
submission_2:
  :submitters:
  - {":name": Sam Lee, ":sid": "3", ":email": three@example.edu}
"""
    files = {
        "submission_metadata.yml": metadata,
        "submission_1/neuron.ipynb": edited(solution, *printing, link),
        "submission_2/neuron.ipynb": edited(solution, printing[0]),
    }
    grade_class(tmp_path, files)
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto((tmp_path / "out" / "index.html").as_uri())
    page.evaluate("document.querySelectorAll('details').forEach(one => one.open = true)")
    expect(page.locator("#counts")).to_contain_text("3 students in 2 submissions")
    (mistake,) = page.locator("#mistakes summary").all_inner_texts()
    assert mistake.startswith("2 × ") and "in cost, gradients, predict" in mistake
    assert page.locator("#everyone a").all_inner_texts() == [
        "Sam Lee, Kim (one@example.edu, two@example.edu)",
        "Sam Lee (three@example.edu)",
    ]
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
