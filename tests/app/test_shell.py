from support.browser import serious_findings


def test_without_a_study_every_address_leads_to_start(serve, visit):
    page = visit(serve(), "finish")
    assert page.url.endswith("#/start")
    assert serious_findings(page) == []
