"""The reports, in a real browser."""

from playwright.sync_api import expect

from support import edited, grade_class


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
