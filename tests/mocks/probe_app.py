"""A Space that only reports what its GPU is like, for testing the rig."""

import spaces  # noqa: I001  ZeroGPU must be imported before torch.

from concurrent.futures import ThreadPoolExecutor

import gradio as gr
import torch

packed = torch.nn.Linear(4, 4).to("cuda", torch.float16)
torch.nn.init.ones_(packed.weight)
torch.nn.init.zeros_(packed.bias)


def fails(work):
    try:
        work()
    except (RuntimeError, TypeError):
        return True
    return False


def look():
    late = torch.nn.Linear(4, 4).to("cuda", torch.float16)
    output = packed(torch.ones(4).to("cuda", torch.float16)) * torch.tensor(2.0)
    torch.cuda.empty_cache()
    free, total = torch.cuda.mem_get_info()
    return {
        "output": [str(output.device), str(output.dtype), output.cpu().tolist()],
        "late": str(late(output).device),
        "refuses_cpu_input": fails(lambda: packed(torch.ones(4).half())),
        "refuses_numpy": fails(output.detach().numpy),
        "runs_out": fails(lambda: torch.ones(total, device="cuda")),
        "counts_memory": 0 < total - free <= torch.cuda.memory_reserved(),
    }


@spaces.GPU(duration=20)
def work():
    with ThreadPoolExecutor() as threads:
        return threads.submit(look).result()


with gr.Blocks(analytics_enabled=False) as page:
    report = gr.JSON()
    gr.Button("Queued").click(work, None, report, api_name="work")
    gr.Button("Direct").click(work, None, report, queue=False)
page.launch(ssr_mode=False)
